export const EXPORT_FORMATS = ["clusterfuzzlite", "oss-fuzz"] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

/** As `project.yaml` names them. `c++` covers C. */
export const EXPORT_LANGUAGES = ["c++", "python"] as const;
export type ExportLanguage = (typeof EXPORT_LANGUAGES)[number];

export interface ExportRequest {
  format?: ExportFormat | undefined;
  /** Files, folders or function names. By default, every harness. */
  only?: string[] | undefined;
  /** A project has one. By default, that with the most harnesses. */
  language?: ExportLanguage | undefined;
  out?: string | undefined;
  /** The URL that OSS-Fuzz clones. By default, git's `origin`. */
  repo?: string | undefined;
  /** Replace files that the user has edited. */
  force?: boolean | undefined;
}

/** Paths are relative to the workspace. */
export interface ExportReport {
  format: ExportFormat;
  language: ExportLanguage;
  dir: string;
  fuzzers: { name: string; file: string; function: string; harness: string; seeds: number; notes: string[] }[];
  leftOut: { harness: string; reason: string }[];
  /** Files of the user's that were left as they are. `update` holds what Faultline would now write there. */
  kept: { file: string; update?: string }[];
  /** What is left for the user to do or to know. */
  notes: string[];
  /** Faultline never runs Docker. */
  imageBuilt: false;
}
