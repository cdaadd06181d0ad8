import type { Edit } from "./trees";

export interface PlantedBug extends Edit {
  /** The library, then what goes wrong. */
  name: string;
}

const plant = (name: string, file: string, find: string, replace: string, after = ""): PlantedBug => ({
  name,
  file,
  find,
  replace,
  after,
});
const FREE_OUTPUT = "input_buffer->hooks.deallocate(output);";
const FREE_ENTRIES = "spng__free(ctx, ctx->splt_list[i].entries);";

/** Written down before any of them was run. */
export const PLANTED_BUGS: readonly PlantedBug[] = [
  plant("cjson: leak after a bad number", "cJSON.c", "input_buffer->hooks.deallocate(", "(void)(", "== after_end)"),
  plant("cjson: heap write in printing escapes", "cJSON.c", "escape_characters += 5", "escape_characters += 3"),
  plant("cjson: unbounded recursion", "cJSON.c", "input_buffer->depth >= CJSON_NESTING_LIMIT", "0"),
  plant("cjson: double free after a bad string", "cJSON.c", FREE_OUTPUT, `${FREE_OUTPUT} ${FREE_OUTPUT}`),
  plant("md4c: stack read for a long code mark", "src/md4c.c", "mark_len > CODESPAN", "mark_len > 8 + CODESPAN"),
  plant("md4c: leak of a table's columns", "src/md4c.c", "free(align);", "(void)align;"),
  plant(
    "md4c: heap write when marks grow",
    "src/md4c.c",
    "n_marks >= ctx->alloc_marks",
    "n_marks > ctx->alloc_marks || !ctx->marks",
  ),
  plant(
    "md4c: signed overflow in a list number",
    "src/md4c.c",
    "p_container->start * 10",
    "(int)p_container->start * 100",
  ),
  plant(
    "lz4: heap read in a short header",
    "lib/lz4frame.c",
    "srcSize < frameHeaderSize",
    "srcSize + 4 < frameHeaderSize",
  ),
  plant(
    "lz4: heap read before the output",
    "lib/lz4.c",
    "match + dictSize <",
    "match + dictSize + 64 <",
    "safe_match_copy:",
  ),
  plant(
    "lz4: division by an empty block's size",
    "lib/lz4frame.c",
    "nextCBlockSize > dctx->maxBlockSize",
    "dctx->maxBlockSize / nextCBlockSize == 0",
  ),
  plant("utf8proc: heap read in a cut sequence", "utf8proc.c", "str + 2 >= end", "str + 2 > end"),
  plant(
    "utf8proc: heap write of the terminator",
    "utf8proc.c",
    "sizeof(utf8proc_int32_t) + 1)",
    "sizeof(utf8proc_int32_t) + !result)",
  ),
  plant("utf8proc: endless reordering", "utf8proc.c", "combining_class > property2", "combining_class >= property2"),
  plant("libspng: heap read of a palette", "spng/spng.c", "entries_len / 6", "entries_len / 5"),
  plant(
    "libspng: use after free in clean-up",
    "spng/spng.c",
    FREE_ENTRIES,
    `spng__free(ctx, ctx->splt_list); ${FREE_ENTRIES}`,
  ),
  plant(
    "libspng: null context for a bad filter",
    "spng/spng.c",
    "ri->filter > 4) return decode_err(ctx",
    "ri->filter > 4) return decode_err(NULL",
  ),
  plant(
    "pugixml: null name for a stray end tag",
    "src/pugixml.cpp",
    "if (!name)",
    "if (false)",
    "char_t* name = cursor->name;",
  ),
  plant("pugixml: heap read of half a surrogate", "src/pugixml.cpp", "0x400 && size >= 2", "0x400 && size >= 1"),
  plant(
    "pugixml: shift by a long reference",
    "src/pugixml.cpp",
    "16 * ucsc + (ch - '0')",
    "ucsc + (unsigned(ch - '0') << 4 * (stre - s))",
  ),
];
