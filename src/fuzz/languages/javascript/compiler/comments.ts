import ts from "typescript";

const CLASS = /\b[A-Z]\w*(?:Error|Exception)\b/g;
/** "If `text` is not a string" promises an error for a wrong call, which the harness does not make. */
const ABOUT_TYPES =
  /\b(?:not|n't|must be|non)[ -](?:of |an? |the |instance |type |`)*(?:type|string|number|function|object|array|buffer|uint8array)\b|\bwrong type\b/i;

/** The comments above a function, or above the statement that defines it. */
export function commentsOf(node: ts.Node): string {
  const isHolder = (each: ts.Node) =>
    ts.isStatement(each) || ts.isClassElement(each) || ts.isTypeElement(each) || ts.isObjectLiteralElement(each);
  const holder = ts.findAncestor(node, isHolder) ?? node;
  const { text } = node.getSourceFile();
  return (ts.getLeadingCommentRanges(text, holder.pos) ?? []).map(({ pos, end }) => text.slice(pos, end)).join("\n");
}

/** The classes of error that a comment tells callers to expect. */
export function documentedErrors(comment: string): string[] {
  const text = comment.replace(/^\s*(?:\/\*+|\*\/?|\/\/)|\*\/\s*$/gm, "");
  const sentences = text.split(/(?=^\s*@\w)|(?=@throws|@exception)|(?<=\.)\s+(?=[A-Z])|\n\s*\n/m);
  return sentences
    .filter((sentence) => /\b(?:throw(?:s|n|ing)?|rejects?|rejected|raises?|exception)\b/i.test(sentence))
    .filter((sentence) => !/\b(?:never|not|n't|no longer)\s+(?:throw|reject)/i.test(sentence))
    .flatMap((sentence) =>
      (sentence.match(CLASS) ?? []).filter((name) => name !== "TypeError" || !ABOUT_TYPES.test(sentence)),
    );
}

/** The classes of error that a function's comment names, or that of its class. */
export function errorsDocumentedFor(node: ts.Node): string[] {
  const described = [node, ts.findAncestor(node, ts.isClassLike) ?? []].flat();
  return described.flatMap((each) => documentedErrors(commentsOf(each)));
}

/** Whether a comment says that a function is not for callers outside its package. */
export function isMarkedPrivate(comment: string): boolean {
  return /@(?:private|internal|protected|api private|access private)\b/.test(comment);
}
