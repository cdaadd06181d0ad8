// The size of the packaged extension.
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { assetPath } from "../../src/workspace/locations";
import type { Benchmark } from "../figures";

const size: Benchmark = async () => {
  const folder = await mkdtemp(path.join(tmpdir(), "faultline-size-"));
  try {
    const vsix = path.join(folder, "faultline.vsix");
    await execa(process.execPath, [assetPath("scripts/package.mjs"), vsix]);
    const bytes = (await stat(vsix)).size;
    const detail = `${bytes.toLocaleString("en")} bytes`;
    return [{ measure: "Size of the VSIX", value: bytes / 1e6, unit: "MB", target: { atMost: 12 }, detail }];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
};

export default size;
