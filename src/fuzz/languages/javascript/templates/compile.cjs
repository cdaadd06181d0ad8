// Makes a source file fit for Node. TypeScript is loaded only for a file that needs it.
const path = require("node:path");

const MODULE_SYNTAX = /^\s*(?:import\s*[{*"']|import\s+[\w$]|export\s+[\w{*])|(?:^|[;}])\s*export\s*[{*]/m;
const TYPED = /\.(?:[cm]?ts|[jt]sx)$/;
/** The options of a tsconfig.json that change what the code does. */
const KEPT_OPTIONS = /^(?:experimentalDecorators|useDefineForClassFields|jsx\w+)$/;

function isModule(file, source) {
  return /\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && MODULE_SYNTAX.test(source));
}

/** Whether a function only wraps a module's code, as those of UMD and of bundlers do. */
function isWrapper(ts, node) {
  if (!ts.isFunctionExpression(node) && !ts.isArrowFunction(node)) return false;
  let user = node.parent;
  while (ts.isParenthesizedExpression(user) || ts.isPropertyAccessExpression(user)) user = user.parent;
  const outer = ts.findAncestor(user, ts.isFunctionLike);
  return ts.isCallExpression(user) && ts.isBlock(node.body) && (!outer || isWrapper(ts, outer));
}

function declaredNames(ts, statement) {
  if (ts.getModifiers(statement)?.some(({ kind }) => kind === ts.SyntaxKind.DeclareKeyword)) return [];
  const isNamed = ts.isFunctionDeclaration(statement) || ts.isClassDeclaration(statement);
  const declarations = ts.isVariableStatement(statement) ? statement.declarationList.declarations : [];
  return (isNamed ? [statement] : declarations).flatMap(({ name }) => (name && ts.isIdentifier(name) ? name.text : []));
}

/** Has each outer scope hand over its declarations, so that a harness can call what is not exported. No line moves. */
function expose(ts, file, source) {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const edits = [];
  const visit = (node) => {
    const statements = node === tree ? tree.statements : isWrapper(ts, node) ? node.body.statements : [];
    const names = [...new Set(statements.flatMap((statement) => declaredNames(ts, statement)))];
    const first = statements.find((each) => !(ts.isExpressionStatement(each) && ts.isStringLiteral(each.expression)));
    const getters = names.map((name) => `[${JSON.stringify(name)}, () => ${name}]`).join(", ");
    if (names.length > 0) edits.push([first.getStart(), `;__faultlineExpose([${getters}]);`]);
    ts.forEachChild(node, visit);
  };
  visit(tree);
  return edits
    .sort((a, b) => b[0] - a[0])
    .reduce((text, [at, added]) => text.slice(0, at) + added + text.slice(at), source);
}

function transpile(ts, file, source, format, options) {
  const kept = Object.entries(options).filter(([name]) => KEPT_OPTIONS.test(name));
  const { outputText, sourceMapText, diagnostics } = ts.transpileModule(source, {
    // TypeScript would take the format from `.mts` or `.cts`.
    fileName: path.basename(file).replace(/\.[cm]([jt]s)$/, ".$1"),
    reportDiagnostics: true,
    compilerOptions: {
      ...Object.fromEntries(kept),
      jsx: options.jsx === ts.JsxEmit.React ? options.jsx : ts.JsxEmit.ReactJSX,
      module: format === "module" ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
      target: ts.ScriptTarget.ES2022,
      esModuleInterop: true,
      sourceMap: true,
    },
  });
  const error = diagnostics.find((each) => each.file);
  if (error) {
    const line = error.file.getLineAndCharacterOfPosition(error.start).line + 1;
    throw new SyntaxError(`${file}:${line}: ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`);
  }
  const code = outputText.replace(/\n\/\/# sourceMappingURL=.*\s*$/, "");
  // Of the same length, so the map still holds.
  return { code: format === "module" ? code : code.replace(/\bimport\.meta\b/g, "module.meta"), map: sourceMapText };
}

/** The code for `format`, which is "module" or "commonjs", with a source map if lines have moved. */
function compile(file, source, format, settings) {
  const typescript = () => require(require.resolve("typescript", { paths: [settings.packages, settings.root] }));
  const code = settings.exposed === file ? expose(typescript(), file, source) : source;
  const isNative = !TYPED.test(file) && (format === "module" || !isModule(file, source));
  return isNative ? { code } : transpile(typescript(), file, code, format, settings.compilerOptions);
}

module.exports = { compile, isModule, isWrapper };
