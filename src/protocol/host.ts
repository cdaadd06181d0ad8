import type { EditorModel } from "./providers";

export interface ApprovalRequest {
  /** `review` is a person's judgement of some work, which a blanket approval of edits and commands does not give. */
  kind: "review" | "command" | "edit" | "tool" | "download";
  title: string;
  /** The whole command, or an edit as a unified diff. */
  detail: string;
  /** The Part that shows the question, where one does. */
  card?: { sessionId: string; partId: string };
  /** The answer may be given for every later time too. */
  canRemember?: boolean;
  /** What such an answer would cover, where that is more than `detail`. */
  covers?: string | undefined;
}

/** `unanswered`: there was nobody to ask, or they closed the question. */
export interface Approval {
  answer: "approved" | "rejected" | "unanswered";
  comment?: string | undefined;
  /** Always, or never. */
  remember?: boolean | undefined;
}

/** One entry of an editor's list of problems. `file` is absolute, and `line` counts from 1. */
export interface Diagnostic {
  file: string;
  line: number;
  severity: "error" | "warning";
  message: string;
  source?: string | undefined;
}

/** A place in a file: an absolute path and a line that counts from 1. */
export interface CodeLocation {
  name: string;
  file: string;
  line: number;
}

/** What the engine needs of whatever it runs in. The extension and the command line each implement it. */
export interface Host {
  /** Absolute folders. Results are relative to the first, which also holds `.faultline/`. */
  readonly roots: readonly string[];
  /** A ripgrep that the editor ships. */
  readonly ripgrepPath?: string | undefined;
  /** Whether code from the workspace may be built and run. */
  trusted(): boolean;
  /** The `faultline.*` settings as nested objects. The engine checks them and fills in the defaults. */
  settings(): unknown;
  apiKey(provider: string): Promise<string | undefined>;
  /** One of the editor's own models, by `VENDOR/ID`. */
  editorModel?(name: string): Promise<EditorModel | undefined>;
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval>;
  /** The text of each file with unsaved changes, by absolute path. */
  unsavedBuffers?(): ReadonlyMap<string, string>;
  /** The errors and warnings that the editor shows. */
  diagnostics?(): Promise<Diagnostic[]>;
  /** The definitions that call, or are called by, the given one; undefined where no language server answers. */
  callHierarchy?(symbol: CodeLocation, direction: "callers" | "callees"): Promise<CodeLocation[] | undefined>;
}
