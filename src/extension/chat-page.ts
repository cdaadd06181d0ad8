import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

const STYLES = ["dist/codicon.css", "media/layout.css", "media/composer.css", "media/parts.css", "media/markdown.css"];

/** The page's HTML. Its policy allows our one script, our styles and our font, and nothing else. */
export function chatPage(webview: vscode.Webview, extensionUri: vscode.Uri): string {
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(extensionUri, file));
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="UTF-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Faultline</title>
    ${STYLES.map((file) => `<link rel="stylesheet" href="${address(file)}">`).join("\n    ")}
  </head>
  <body>
    <script nonce="${nonce}" src="${address("dist/webview.js")}"></script>
  </body>
</html>`;
}
