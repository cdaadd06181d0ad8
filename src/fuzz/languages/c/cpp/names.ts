const OPERATOR = /\boperator\b\s*(?:\(\)|\[\]|[^\s\w(]+|[\w\s:*&]+)/;

/** Removes each `<…>`, however deeply nested. */
export function withoutTemplateArguments(text: string): string {
  const shorter = text.replace(/<[^<>]*>/g, "");
  return shorter === text ? text : withoutTemplateArguments(shorter);
}

/**
 * A function's name as Faultline knows it, from the way a demangler or a symboliser prints it:
 * `bool (anonymous namespace)::ns::Reader<char>::parse[abi:cxx11](char const*) const` gives `ns::Reader::parse`.
 * A lambda goes by the function that it is written in, and a C name stays as it is.
 */
export function plainName(demangled: string): string {
  const text = demangled.replace(/\(anonymous namespace\)::|\[abi:\w+\]/g, "");
  const operator = OPERATOR.exec(text);
  const head = withoutTemplateArguments(text.slice(0, operator?.index)).replace(/^decltype ?\(.*\) /, "");
  const name = /[\w:~$.]*$/.exec(head.split("(")[0] ?? "")?.[0] ?? "";
  return operator && !head.includes("(") ? name + operator[0].trim() : name || demangled;
}

/** The last part of a qualified name. */
export function simpleName(qualified: string): string {
  return qualified.split("::").at(-1) ?? qualified;
}

/** The namespaces and classes around a qualified name. Empty at the top level. */
export function scopeOf(qualified: string): string {
  return qualified.split("::").slice(0, -1).join("::");
}

export function qualify(scope: string, name: string): string {
  return scope && name ? `${scope}::${name}` : scope || name;
}

/** True if one name is the other with more of its scopes spelt out. */
export function isSameName(a: string, b: string): boolean {
  return a === b || a.endsWith(`::${b}`) || b.endsWith(`::${a}`);
}
