// `npm run reference` brings the settings and flags in package.json and docs/ into step with the source.
import { writeFileSync } from "node:fs";
import { assetPath } from "../src/workspace/locations";
import { referenceFiles } from "./reference";

for (const [file, text] of Object.entries(referenceFiles())) writeFileSync(assetPath(file), text);
