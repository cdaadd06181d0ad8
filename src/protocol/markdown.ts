/** Makes text from a user, a file or a program stay text inside one line of Markdown. */
export function escapeMarkdown(text: string): string {
  return text
    .replace(/\s*\n\s*/g, " ")
    .replace(/[\\`*[\]<>|&~]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+-]|(?<=^\d+)[.)](?= |$)/gu, "\\$&");
}

function backticksLongerThanAnyIn(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(atLeast, longest + 1));
}

/** A code span that its content cannot close. */
export function inlineCode(text: string): string {
  const line = text.replace(/\s*\n\s*/g, " ");
  const fence = backticksLongerThanAnyIn(line, 1);
  return line.includes("`") ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** A code block that its content cannot close. */
export function codeBlock(text: string, language = ""): string {
  const fence = backticksLongerThanAnyIn(text, 3);
  return `${fence}${language}\n${text.replace(/\n+$/, "")}\n${fence}`;
}
