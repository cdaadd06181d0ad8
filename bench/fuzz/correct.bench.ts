// Correct functions that tempt a false alarm. None may end with a confirmed finding.
import { cp } from "node:fs/promises";
import path from "node:path";
import { assetPath } from "../../src/workspace/locations";
import type { Benchmark } from "../figures";
import { describe, fuzzCommand, isConfirmed } from "./support/command";
import { chosen } from "./support/libraries";
import { forgetRuns, inScratch } from "./support/trees";

const SECONDS = 2;
const FUNCTIONS: Record<string, string> = {
  "correct.c": `terminated documented_minimum asserted_minimum asserted_content unchecked_index share unsized_output
    related_capacity result_array length_is_a_result guarded guarded_public needs_setup zeroed_state takes_ownership
    borrowed_result aborts firmware red_total meter_feed`,
  "idioms.c": `dstr_last tlv_last utf8_sum_unchecked rle_total key_schedule on_body format_reading block_count
    read_version image_read digest_hex first_line is_backup xor_into quoted_length split_fields`,
  "remarks.c": "hands_over_a_tree gives_up scales reads_big_endian uses_trailing_room",
  "correct.cpp": `throws_its_own documents_its_throw needs_content unchecked_position returns_ownership fills_owner
    Reader::feed Reader::header`,
};

const benchmark: Benchmark = () =>
  inScratch(async (scratch) => {
    const workspace = path.join(scratch, "workspace");
    for (const name of [...Object.keys(FUNCTIONS), "samples"])
      await cp(assetPath("test/fuzz/fixtures", name), path.join(workspace, name), { recursive: true });
    const all = Object.entries(FUNCTIONS).flatMap(([file, names]) =>
      names.split(/\s+/).map((name) => ({ file, name })),
    );
    const ends: Record<"confirmed" | "clean" | "inconclusive", string[]> = {
      confirmed: [],
      clean: [],
      inconclusive: [],
    };
    for (const { file, name } of chosen(all)) {
      await forgetRuns(workspace);
      const { report, findings } = await fuzzCommand(workspace, [file, name, `--time=${SECONDS}`, "--seed=1"]);
      if (!report?.executions) throw new Error(`${name} was never run: ${report?.explanation}`);
      console.error(name, report.outcome, findings.map(describe), report.explanation ?? "");
      ends[findings.some(isConfirmed) ? "confirmed" : report.outcome === "clean" ? "clean" : "inconclusive"].push(name);
    }
    const { confirmed, clean, inconclusive } = ends;
    const counts = `of ${chosen(all).length}; ${clean.length} clean, ${inconclusive.length} inconclusive`;
    return [
      {
        measure: "Correct functions with a confirmed finding",
        value: confirmed.length,
        unit: "",
        target: { atMost: 0 },
        detail: [counts, ...confirmed].join("; "),
      },
    ];
  });
export default benchmark;
