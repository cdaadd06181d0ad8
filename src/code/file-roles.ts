/** Folders such as `.cache` and `.history` mostly hold tools' copies of the real files. */
export function isInHiddenFolder(file: string): boolean {
  return /(^|\/)\.[^./][^/]*\//.test(file);
}

/** The same files, with those in hidden folders moved to the end. */
export function hiddenLast(files: string[]): string[] {
  return [...files.filter((file) => !isInHiddenFolder(file)), ...files.filter(isInHiddenFolder)];
}

/** Tests, examples and the like use the code that people ask about, and are seldom that code. */
export function isSupporting(file: string): boolean {
  return /(^|[/_.-])(tests?|testing|unittests?|spec|examples?|bench|benchmarks?|fuzz|fuzzers?|fuzzing|vendor|third[_-]?party|changelog)([/_.-]|$)/i.test(
    file,
  );
}

/** Whether a file may give a compiler its flags. */
export function isBuildFile(file: string): boolean {
  return /(\.(cmake|mk)|(^|\/)(Makefile|CMakeLists\.txt))$/i.test(file);
}

/** Whether a file is a document with headings. */
export function isProse(file: string): boolean {
  return /(\.(md|markdown|rst|adoc)|(^|\/)README)$/i.test(file);
}
