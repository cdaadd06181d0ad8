import { chmodSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { findRipgrep } from "../../src/code/ripgrep";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";

describe("findRipgrep", () => {
  it("prefers the copy that ships", async () => {
    expect(await findRipgrep(process.execPath)).toContain(assetPath("dist/ripgrep"));
  });

  it("on another platform takes the editor's, then the system's, and then says what to install", async () => {
    const root = tempFolder({ "editor/rg": "", "system/rg": "" });
    const editor = path.join(root, "editor/rg");
    const system = path.join(root, "system/rg");
    const arch = vi.spyOn(process, "arch", "get").mockReturnValue("mips");
    vi.stubEnv("PATH", path.dirname(system));
    onTestFinished(() => {
      arch.mockRestore();
      vi.unstubAllEnvs();
    });

    await expect(findRipgrep(editor)).rejects.toThrow(/ripgrep was not found\. Install/);
    chmodSync(system, 0o755);
    expect(await findRipgrep(editor)).toBe(system);
    chmodSync(editor, 0o755);
    expect(await findRipgrep(editor)).toBe(editor);
  });
});
