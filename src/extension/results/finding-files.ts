import type { ShownFinding } from "../../protocol/overview";

/** Whether its harness is in C or C++. */
export function canDebug({ files }: Pick<ShownFinding, "files">): boolean {
  return files.some((name) => /^harness\.c(pp)?$/.test(name));
}

/** The file that shows what the code was given: a crash's input, or the account of a test's last cycles. */
export function exhibitOf({ mode, files }: Pick<ShownFinding, "mode" | "files">): string | undefined {
  return files.find((name) => name === (mode === "fuzz" ? "input" : "README.md"));
}
