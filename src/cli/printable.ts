/** Text from files and models, without the control characters that would let it drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Faultline's own Markdown as it reads best in a terminal: without bold marks or escapes, and with code left alone. */
export function plainText(markdown: string): string {
  return markdown.replace(/((`+)[\s\S]*?\2)|\\([!-/:-@[-`{-~])|\*\*/g, "$1$3");
}
