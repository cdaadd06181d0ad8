// What front ends may use of the engine. The extension loads this as a bundle of its own, on first use.
export { checkToolchain, installToolchain } from "../process/toolchain/doctor";
export { createApp } from "./create-app";
