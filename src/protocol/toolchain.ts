/** One thing that Faultline needs of the machine, and whether it really works here. */
export interface ToolCheck {
  id: "clang" | "simulation" | "sandbox" | "javascript" | "python";
  /** What it is for, such as "Fuzzing (clang, libFuzzer, ASan)". */
  title: string;
  ok: boolean;
  /** It is missing, and the project has no code that needs it. */
  optional?: boolean;
  /** What was found, or else the cause of the failure and its fix. */
  detail: string;
}

/** One command that installing would run. */
interface InstallStep {
  /** What the command is for, such as "Install clang, llvm with apt-get". */
  purpose: string;
  /** The command exactly, quoted for a POSIX shell. */
  command: string;
  /** True when sudo will ask for a password, so that the command can run only in a terminal. */
  needsTerminal: boolean;
}

/** What Check Toolchain and `faultline doctor` show. */
export interface ToolchainReport {
  /** True when every check passed, other than the optional ones. */
  ok: boolean;
  checks: ToolCheck[];
  /** What installing would do. Empty when nothing is missing, or when nothing here can mend it. */
  plan: InstallStep[];
}
