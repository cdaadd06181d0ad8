import { readFileSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { forDetailsPage } from "../../scripts/details-page.mjs";
import { NOTICES_FILE, thirdPartyNotices } from "../../scripts/notices.mjs";
import { assetPath } from "../../src/workspace/locations";
import { tempFolder } from "../support/temp-workspace";

const read = (...file: string[]) => readFileSync(assetPath(...file), "utf8");
const namesIn = (notices: string) => [...notices.matchAll(/^={80}\n(\S+) \d/gm)].map(([, name = ""]) => name);

describe("the notices of the build", () => {
  const named = namesIn(read("dist", NOTICES_FILE));

  it("name every package that the source imports, and those that these bring along", () => {
    const sources = globSync("src/**/*.{ts,tsx}", { cwd: assetPath(), ignore: ["**/templates/**"] });
    const imports = /^(?:import (?!type )[^;]*?|export \* )from "((?:@[\w.-]+\/)?\w[\w.:-]*)/gm;
    const imported = sources.flatMap((file) => [...read(file).matchAll(imports)].map(([, name = ""]) => name));
    expect(imported).toContain("zod");
    const bundled = new Set([...imported, "cross-spawn", "langsmith", "linkify-it", "onnxruntime-common"]);
    // The editor supplies the one, and the other is installed with the JavaScript engine.
    const supplied = ["vscode", "typescript"];
    expect([...bundled].filter((name) => !isBuiltin(name) && !named.includes(name)).sort()).toEqual(supplied.sort());
  });

  it("name the package of every file in dist/ that is no bundle", () => {
    const identity = (file: string) => `${path.basename(file)}, ${statSync(file).size} bytes`;
    const copied = globSync(["**", "!*.js", "!*.js.*", `!${NOTICES_FILE}*`], {
      cwd: assetPath("dist"),
      absolute: true,
    });
    const wanted = copied.map((file) => `**/${path.basename(file)}`);
    const originals = named.flatMap((name) =>
      globSync(wanted, { cwd: assetPath("node_modules", name), absolute: true }),
    );
    expect(copied.length).toBeGreaterThan(10);
    expect(originals.map(identity)).toEqual(expect.arrayContaining(copied.map(identity)));
  });
});

describe("a notice", () => {
  const manifest = (name: string, license: string) => JSON.stringify({ name, version: "1.0.0", license });
  const noticesOf = (files: Record<string, string>, ...bundled: string[]) => {
    const folder = tempFolder(files);
    return thirdPartyNotices(bundled.map((file) => path.join(folder, file)));
  };

  it("holds the terms of a package, of one nested in it, and of code that it vendors", () => {
    const files = {
      "node_modules/@a/b/package.json": manifest("@a/b", "Apache-2.0"),
      "node_modules/@a/b/LICENSE.md": "Outer terms",
      "node_modules/@a/b/NOTICE": "Outer notice",
      "node_modules/@a/b/vendor/LICENSE": "Vendored terms",
      "node_modules/@a/b/unused/LICENSE": "Unused terms",
      "node_modules/@a/b/node_modules/c/package.json": manifest("c", "MIT"),
    };
    const text = noticesOf(files, "node_modules/@a/b/vendor/x.js", "node_modules/@a/b/node_modules/c/y.js", "src/z.ts");
    expect(namesIn(text)).toEqual(["@a/b", "c"]);
    expect(text).toMatch(/Outer terms\s+Outer notice\s+Vendored terms.*authors of c\s+Permission is hereby granted/s);
    expect(text).not.toContain("Unused");
  });

  it("is never made up for terms that are not known", () => {
    const files = { "node_modules/d/package.json": manifest("d", "GPL-3.0") };
    expect(() => noticesOf(files, "node_modules/d/x.js")).toThrow(/d is bundled but ships no licence file/);
  });
});

it("leaves no broken image or link on the extension's details page", () => {
  const page = forDetailsPage(
    "# T\n\n![A](docs/a.png) See [`set-up`](docs/setup.md#x) and [web](https://a.example).\n",
  );
  expect(page).toMatch(/^# T\n\n> .*Open the Examples.*\n\n See `set-up` and \[web\]\(https:\/\/a\.example\)\.\n$/s);
});
