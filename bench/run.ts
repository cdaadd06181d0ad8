// Runs each `bench/SUITE/PART.bench.ts` that the arguments name, one at a time, and prints its figures.
import { availableParallelism, cpus, loadavg } from "node:os";
import { globSync } from "tinyglobby";
import { assetPath } from "../src/workspace/locations";
import { type Benchmark, figureRow, meetsTarget } from "./figures";

async function runBenchmarks([suite, ...parts]: string[]): Promise<number> {
  const all = globSync("*/*.bench.ts", { cwd: assetPath("bench") })
    .map((file) => file.replace(".bench.ts", ""))
    .sort();
  const wanted =
    parts.length > 0
      ? parts.map((part) => `${suite}/${part}`)
      : all.filter((name) => !suite || name.startsWith(`${suite}/`));
  if (wanted.length === 0 || wanted.some((name) => !all.includes(name))) {
    console.error(
      `There is no such benchmark. Give a suite and, if you like, some of its parts:\n${all.join("\n").replaceAll("/", " ")}`,
    );
    return 2;
  }

  console.log(
    `${availableParallelism()} of ${cpus().length} cores (${cpus()[0]?.model}), load ${loadavg()[0]?.toFixed(1)}`,
  );
  let exitCode = 0;
  for (const name of wanted) {
    try {
      const benchmark: Benchmark = (await import(`./${name}.bench.ts`)).default;
      const figures = await benchmark();
      console.log(
        `\n## ${name}\n\n| Measure | Value | Target | Detail |\n|---|---|---|---|\n${figures.map(figureRow).join("\n")}`,
      );
      if (!figures.every(meetsTarget)) exitCode = 1;
    } catch (error) {
      console.error(`\n## ${name} failed\n`, error);
      exitCode = 1;
    }
  }
  return exitCode;
}

void runBenchmarks(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
