/** Text from files and models, without the control characters that would let it drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Markdown without the backslashes that only keep text from being read as markup. */
export function unescapeMarkdown(text: string): string {
  return text.replace(/(`+)[\s\S]*?\1|\\([!-/:-@[-`{-~])/g, (match, _fence, escaped?: string) => escaped ?? match);
}
