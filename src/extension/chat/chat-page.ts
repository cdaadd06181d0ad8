import { randomUUID } from "node:crypto";

const STYLES = ["layout", "composer", "parts", "cards", "pictures", "exhibits", "markdown"];

/**
 * The page's HTML. Its policy allows our one script, our styles and our font, and nothing else.
 * `address` gives the address of one of the extension's files, which lies within `source`.
 */
export function chatPage(source: string, address: (file: string) => string): string {
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${source}`,
    `font-src ${source}`,
  ];
  const styles = ["dist/codicon.css", ...STYLES.map((name) => `media/${name}.css`)];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Faultline</title>
    ${styles.map((file) => `<link rel="stylesheet" href="${address(file)}">`).join("\n    ")}
  </head>
  <body>
    <script nonce="${nonce}" src="${address("dist/webview.js")}"></script>
  </body>
</html>`;
}
