import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { waveformsApi } from "../../src/app/waveforms";
import { waveformEditor } from "../../src/extension/chat/waveform-editors";
import { startWaveformViewer } from "../../src/process/waveform-viewer";
import { Workspace } from "../../src/workspace/workspace";
import { tempFolder } from "../support/temp-workspace";
import { testHost } from "../support/test-run";

/** A machine whose PATH holds these shell scripts alone. */
function machineWith(scripts: Record<string, string>, env: object = { DISPLAY: ":0" }) {
  const folder = tempFolder(
    Object.fromEntries(Object.entries(scripts).map(([name, line]) => [name, `#!/bin/sh\n${line}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(path.join(folder, name), 0o755);
  return { platform: "linux", env: { PATH: folder, ...env }, isRoot: false, systemRoot: folder } as const;
}

describe("opening a waveform", () => {
  it.each([
    ["*.vcd", "viewer"],
    ["**/*.{fst,VCD,ghw}", "viewer"],
    ["*", undefined],
    ["*.vcdiff", undefined],
  ])("takes an extension's editor for %s: %s", (filenamePattern, chosen) => {
    const customEditors = [{ viewType: "broken" }, { viewType: "viewer", selector: [{ filenamePattern }] }];
    expect(waveformEditor([null, { contributes: {} }, { contributes: { customEditors } }])).toBe(chosen);
  });

  it.each(["gtkwave", "surfer"])("gives %s the file as one argument", async (name) => {
    const machine = machineWith({ [name]: 'printf "%s|" "$@" > "$0.args"' });
    expect(await startWaveformViewer("/my work/$(a).vcd", machine)).toBeUndefined();
    await expect
      .poll(() => readFileSync(path.join(machine.env.PATH, `${name}.args`), "utf8"))
      .toBe("/my work/$(a).vcd|");
  });

  it("says what to install, and why a viewer stopped", async () => {
    const failing = { gtkwave: "echo 'Could not initialize GTK!' >&2; exit 1" };
    expect(await startWaveformViewer("/a.vcd", machineWith({}))).toMatch(/VaporView.*gtkwave or surfer on PATH/);
    expect(await startWaveformViewer("/a.vcd", machineWith(failing, {}))).toMatch(/VaporView.*no display/);
    await expect(startWaveformViewer("/a.vcd", machineWith(failing))).rejects.toThrow("gtkwave stopped: Could not");
  });

  it("opens only a VCD file of the workspace that is still there", async () => {
    const root = tempFolder({ "a.vcd": "", "a.sh": "" });
    const { waveformPath } = waveformsApi({ workspace: new Workspace(testHost(root)) });
    expect(await waveformPath("a.vcd")).toBe(path.join(root, "a.vcd"));
    for (const file of ["a.sh", "../a.vcd"]) await expect(waveformPath(file)).rejects.toThrow("not a VCD file of");
    await expect(waveformPath("b.vcd")).rejects.toThrow("Verify the module again");
  });
});
