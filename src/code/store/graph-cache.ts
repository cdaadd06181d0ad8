import { CallGraph } from "../call-graph";
import { isBuildFile } from "../file-roles";
import { languageOf } from "../languages";
import type { SourceFile } from "../project";
import { outlineIn } from "./digest";
import type { Digest } from "./digest-schema";
import type { IndexedFile } from "./indexer";

/** The call graph of the indexed files. It is made again only when one of them has changed. */
export class GraphCache {
  /** A build file has no source. */
  private sources = new Map<Digest, SourceFile | undefined>();
  private graph: CallGraph | undefined;

  of(files: IndexedFile[]): CallGraph {
    const earlier = this.sources;
    const used = files.filter(({ path }) => bearsOnCalls(path)).sort((a, b) => (a.path < b.path ? -1 : 1));
    if (this.graph && used.length === earlier.size && used.every(({ digest }) => earlier.has(digest)))
      return this.graph;

    this.sources = new Map(used.map(({ path, digest }) => [digest, earlier.get(digest) ?? sourceOf(path, digest)]));
    const buildFiles = used.filter(({ path }) => isBuildFile(path)).map(({ digest }) => digest.mentions);
    this.graph = new CallGraph(
      [...this.sources.values()].filter((source) => source !== undefined),
      buildFiles,
    );
    return this.graph;
  }
}

export function bearsOnCalls(file: string): boolean {
  return languageOf(file) !== undefined || isBuildFile(file);
}

function sourceOf(path: string, digest: Digest): SourceFile | undefined {
  const language = languageOf(path);
  const outline = outlineIn(digest);
  return language && outline && { ...outline, path, language, mentions: digest.mentions };
}
