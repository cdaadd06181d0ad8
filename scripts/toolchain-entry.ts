// What the scripts use of the product's own installer. `toolchain.mjs` bundles and loads it.
export { findEnvironment } from "../src/process/toolchain/conda-environment";
export { installToolchain } from "../src/process/toolchain/doctor";
export { followRecipes, planInstall } from "../src/process/toolchain/install";
export { findProgram, thisMachine } from "../src/process/toolchain/machine";
export { findSimulation } from "../src/process/toolchain/simulation";
