const LOCAL = String.raw`\((?!https?:|#)[^)\s]+\)`;

const PREFACE = `> **Start here:** run **Faultline: Open the Examples** from the Command Palette. It leads to a first finding, and needs no key.
> The pages of the manual are in the \`docs\` folder of the installed extension.`;

/**
 * The README for the extension's details page. VS Code shows only images and links on the web there: it takes the
 * address off any other, a `data:` image included.
 * @param {string} readme
 */
export function forDetailsPage(readme) {
  return readme
    .replace(new RegExp(String.raw`!\[[^\]]*\]${LOCAL}`, "g"), "")
    .replace(new RegExp(String.raw`\[([^\]]+)\]${LOCAL}`, "g"), "$1")
    .replace(/^# .*\n/, (title) => `${title}\n${PREFACE}\n`);
}
