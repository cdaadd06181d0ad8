import type { ClassTable } from "./class-table";
import type { Language } from "./languages/language";
import type { Mentions } from "./mentions";
import type { Call, CodeSymbol, Outline } from "./outline";

export interface SourceFile extends Outline {
  path: string;
  language: Language;
  mentions: Mentions;
}

/** A symbol and the file that defines it. */
export interface Located {
  file: SourceFile;
  symbol: CodeSymbol;
}

/** What resolution needs to know about the rest of the workspace. */
export interface Project {
  named(name: string): Located[];
  classesOf(language: Language): ClassTable;
  /** The files that `file` includes, directly or not, and itself. */
  includedBy(file: SourceFile): Set<SourceFile>;
  /** Says that the answer depends on what a partial outline leaves out. */
  needWhole(file: SourceFile): void;
  /** Whether any source file defines this switch, or a build file names it. */
  mayDefine(name: string): boolean;
}

/** A call, and where it is written. */
export interface Site {
  call: Call;
  file: SourceFile;
  caller: CodeSymbol | undefined;
  project: Project;
}
