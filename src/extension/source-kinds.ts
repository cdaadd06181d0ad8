import path from "node:path";

const C_AND_CPP = ["c", "h", "cc", "cpp", "cxx", "c++", "cp", "hh", "hpp", "hxx", "h++", "ipp", "tpp", "tcc", "inl"];
const JAVASCRIPT = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];

/** The files that each mode takes. The menus in package.json name the same extensions. */
export const SOURCE_KINDS = {
  fuzz: {
    extensions: [...C_AND_CPP, "py", ...JAVASCRIPT],
    files: "C, C++, Python, JavaScript or TypeScript",
    noun: "function",
  },
  verify: { extensions: ["v", "sv"], files: "Verilog or SystemVerilog", noun: "module" },
};
export type TargetMode = keyof typeof SOURCE_KINDS;

export function modeOf(file: string): TargetMode | undefined {
  const extension = path.extname(file).slice(1).toLowerCase();
  return (["fuzz", "verify"] as const).find((mode) => SOURCE_KINDS[mode].extensions.includes(extension));
}
