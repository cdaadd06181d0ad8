import path from "node:path";

/** The files that each mode takes. The menus in package.json name the same extensions. */
export const SOURCE_KINDS = {
  fuzz: { extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp"], files: "C or C++", noun: "function" },
  verify: { extensions: ["v", "sv"], files: "Verilog or SystemVerilog", noun: "module" },
};
export type TargetMode = keyof typeof SOURCE_KINDS;

export function modeOf(file: string): TargetMode | undefined {
  const extension = path.extname(file).slice(1).toLowerCase();
  return (["fuzz", "verify"] as const).find((mode) => SOURCE_KINDS[mode].extensions.includes(extension));
}
