// The bundle copies the whole API for each file that imports it directly, which would double the time of activation.
export * from "vscode";
