// The layers of docs/architecture.md. A folder may import only those before it.
const LAYERS = ["protocol", "session", "workspace", "process", "model", "code", "agent", "run"];
const MODES = ["fuzz", "verify", "chat"];

const folders = (names) => `^src/(${names.join("|")})/`;

const onlyImports = (folder, allowed) => ({
  name: `${folder}-layer`,
  severity: "error",
  from: { path: folders([folder]) },
  to: { path: "^src/", pathNot: folders([folder, ...allowed]) },
});

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    ...LAYERS.map((layer, index) => onlyImports(layer, LAYERS.slice(0, index))),
    ...MODES.map((mode) => onlyImports(mode, LAYERS)),
    onlyImports("app", [...LAYERS, ...MODES]),
    onlyImports("extension", ["protocol", "app"]),
    onlyImports("cli", ["protocol", "app"]),
    onlyImports("webview", ["protocol"]),
    {
      name: "vscode-only-in-extension",
      severity: "error",
      from: { path: "^src/", pathNot: folders(["extension"]) },
      to: { path: "^vscode$|/@types/vscode/" },
    },
    {
      name: "free-of-node",
      severity: "error",
      from: { path: folders(["protocol", "webview"]) },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "programs-only-through-process",
      severity: "error",
      from: { path: "^src/", pathNot: folders(["process"]) },
      to: { path: "^(node:)?child_process$|/execa/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
