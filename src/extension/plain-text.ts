// VS Code gives a meaning to some plain strings. These keep text from files, servers and models as text.

/** For a notification, which would turn `[label](command:...)` into a link that runs the command. */
export function plainMessage(text: string): string {
  return text.replaceAll("](", "] (");
}

/** For a quick pick or the status bar, which would turn `$(name)` into an icon. */
export function plainLabel(text: string): string {
  return text.replaceAll("$(", "\\$(").replace(/\s+/g, " ");
}
