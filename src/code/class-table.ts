import { append } from "./multimap";
import type { Outline } from "./outline";

/** What the classes of one family of languages derive from and hold. A class is known by its name alone. */
export class ClassTable {
  private readonly bases = new Map<string, string[]>();
  private readonly fields = new Map<string, string[]>();
  private readonly extended = new Set<string>();

  add({ members }: Outline): void {
    for (const { owner, name, type } of members) {
      if (name === undefined) {
        append(this.bases, owner, type);
        this.extended.add(type);
      } else append(this.fields, `${owner}.${name}`, type);
    }
  }

  /** A class and all that it derives from, nearest first. */
  lineage(name: string): string[] {
    const found = new Set([name]);
    // A set's iterator also visits what is added on the way.
    for (const current of found) for (const base of this.bases.get(current) ?? []) found.add(base);
    return [...found];
  }

  isExtended(name: string): boolean {
    return this.extended.has(name);
  }

  /** The type of a field, own or inherited, if all its declarations agree. */
  fieldType(owner: string, field: string): string | undefined {
    for (const current of this.lineage(owner)) {
      const types = this.fields.get(`${current}.${field}`);
      if (types) return theOnly(types);
    }
    return undefined;
  }
}

/** The value that all of `values` are. */
export function theOnly<Value>(values: Value[]): Value | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}
