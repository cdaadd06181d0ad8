import { build } from "esbuild";
import { assetPath } from "../../../src/workspace/locations";

/** Builds a file of this folder for the extension host. */
export async function bundle(name: string, outfile: string): Promise<void> {
  const entryPoints = [assetPath("bench/editor/support", name)];
  await build({ entryPoints, outfile, bundle: true, platform: "node", external: ["vscode"] });
}
