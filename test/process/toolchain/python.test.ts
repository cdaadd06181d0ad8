import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { searchInterpreter, searchPython } from "../../../src/process/toolchain/python";
import { type FakeMachine, fakeMachine, found, message } from "./fake-machine";

function environment(machine: FakeMachine, folder: string, minor: number, mark = "pyvenv.cfg"): string {
  machine.file(`${folder}/${mark}`);
  machine.file(`${folder}/lib/python3.${minor}/site-packages/README`);
  machine.program(`${folder}/bin/python`, `touch '${machine.at("/ran")}'`);
  return machine.at(folder);
}

test("takes the setting, the nearest environment, the active one, then PATH, and runs none of the project's", async () => {
  const machine = fakeMachine();
  const project = { root: machine.at("/work"), folder: machine.at("/work/api/src") };
  const minor = async (more = {}) => found(await searchInterpreter(machine, { ...project, ...more })).minor;
  machine.program("/usr/bin/python3", `echo '{"executable": "python3", "minor": 9, "folders": []}'`);
  expect(await minor()).toBe(9);
  machine.env.CONDA_PREFIX = environment(machine, "/conda", 10, "conda-meta/history");
  expect(await minor()).toBe(10);
  machine.env.VIRTUAL_ENV = environment(machine, "/active", 11);
  expect(await minor()).toBe(11);
  environment(machine, "/work/venv", 12);
  expect(await minor()).toBe(12);
  environment(machine, "/work/api/.venv", 13);
  expect(await minor()).toBe(13);
  environment(machine, "/work/other", 14);
  expect([await minor({ chosen: "other" }), await minor({ chosen: "other/bin/python" })]).toEqual([14, 14]);
  expect(existsSync(machine.at("/ran"))).toBe(false);
});

test("plans Atheris for the project's version into the cache, unless the project has its own", async () => {
  const machine = fakeMachine();
  const pip = machine.program("/usr/bin/python3");
  const prefix = environment(machine, "/work/.venv", 10);
  const search = await searchPython(machine, { root: machine.at("/work") });
  const [recipe] = ("problem" in search && "needs" in search.problem && search.problem.needs.recipes) || [];
  expect(recipe?.folder).toContain(machine.at("/home/user/.cache/faultline"));
  expect(recipe?.steps[0]?.command).toBe(pip);
  expect(recipe?.steps[0]?.args.slice(-5)).toEqual([
    "--python-version",
    "3.10",
    "--target",
    recipe?.folder,
    "atheris==2.3.0",
  ]);

  machine.file("/work/.venv/lib/python3.10/site-packages/atheris/__init__.py");
  expect(found(await searchPython(machine, { root: machine.at("/work") })).atheris).toBe(
    `${prefix}/lib/python3.10/site-packages`,
  );
});

test.each([
  ["old", "Fuzzing needs Python 3.9 to 3.14, and /work/old/bin/python is 3.8."],
  ["gone/python", "There is no interpreter gone/python. Correct faultline.fuzz.python"],
  ["./script", "./script lies in the workspace, and is no part of a virtual or conda environment."],
])("refuses the setting %s", async (chosen, words) => {
  const machine = fakeMachine();
  environment(machine, "/work/old", 8);
  machine.program("/work/script");
  expect(message(await searchPython(machine, { root: machine.at("/work"), chosen }), machine)).toContain(words);
});
