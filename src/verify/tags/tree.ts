/** Function group, function, checkpoint, bug, test case: each belongs to the one before it. */
const LEVELS = ["FG", "FC", "CK", "BG", "TC"] as const;

export type Level = (typeof LEVELS)[number];

export type Tag = {
  level: Level;
  /** What follows `FG-` in `<FG-name>`. */
  name: string;
  /** The tags from the group down to this one, as in `FG-a/FC-b/CK-c`. */
  path: string;
  line: number;
  /** The text between this tag and the next. */
  text: string;
  children: Tag[];
};

export type TagProblem = { line: number; message: string };

export type TagTree = { groups: Tag[]; problems: TagProblem[] };

export type TagRules = {
  /** The level at which every branch must end. */
  leaf: Level;
  /** Naming a tag of these levels a second time returns to it instead of being a duplicate. */
  reopen?: Level[];
};

const TAG = /<(FG|FC|CK|BG|TC)-([^<>\n]*)>/g;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;
const TEST_NAME = /^\S.*\.py::\S.*$/;

/** Reads the tags of a Markdown document into a tree, and lists duplicates, orphans and unfinished branches. */
export function parseTags(markdown: string, rules: TagRules): TagTree {
  const tree: TagTree = { groups: [], problems: [] };
  const leafDepth = LEVELS.indexOf(rules.leaf);
  const matches = [...markdown.matchAll(TAG)];
  const open: Tag[] = [];
  let line = 1;

  for (const [index, match] of matches.entries()) {
    line += countLineEnds(markdown.slice(matches[index - 1]?.index ?? 0, match.index));
    const level = match[1] as Level;
    const name = (match[2] ?? "").trim();
    const label = `<${level}-${name}>`;
    const depth = LEVELS.indexOf(level);
    const complain = (message: string) => tree.problems.push({ line, message: `${label} ${message}` });

    if (depth > leafDepth) {
      complain("does not belong in this file.");
      continue;
    }
    if (depth > open.length) {
      complain(`is an orphan: put a <${LEVELS[depth - 1]}-...> tag before it.`);
      continue;
    }
    if (level === "TC" && !TEST_NAME.test(name)) complain("must name a test as <TC-test_file.py::test_name>.");
    if (level !== "TC" && !NAME.test(name)) complain("needs a name made of letters, digits, - and _.");

    open.length = depth;
    const parent = open.at(-1);
    const siblings = parent?.children ?? tree.groups;
    const twin = siblings.find((sibling) => sibling.name === name);
    if (twin && !rules.reopen?.includes(level)) complain(`is a duplicate of the tag on line ${twin.line}.`);
    const tag = twin ?? {
      level,
      name,
      path: `${parent ? `${parent.path}/` : ""}${level}-${name}`,
      line,
      text: markdown.slice(match.index + match[0].length, matches[index + 1]?.index),
      children: [],
    };
    if (!twin) siblings.push(tag);
    open.push(tag);
  }

  for (const [depth, level] of LEVELS.slice(0, leafDepth).entries()) {
    for (const tag of tagsAt(tree, level).filter((each) => each.children.length === 0)) {
      const message = `<${level}-${tag.name}> is unfinished: put a <${LEVELS[depth + 1]}-...> tag after it.`;
      tree.problems.push({ line: tag.line, message });
    }
  }
  tree.problems.sort((a, b) => a.line - b.line);
  return tree;
}

/** Every tag of one level, in the order of the tree. */
export function tagsAt(tree: TagTree, level: Level): Tag[] {
  const collect = (tag: Tag): Tag[] => (tag.level === level ? [tag] : tag.children.flatMap(collect));
  return tree.groups.flatMap(collect);
}

/** The path of the tag one level up. */
export function parentPath(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

function countLineEnds(text: string): number {
  return text.split("\n").length - 1;
}
