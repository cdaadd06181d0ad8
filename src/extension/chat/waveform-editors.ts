import * as z from "zod/mini";

const manifestSchema = z.object({ contributes: z.object({ customEditors: z.array(z.unknown()) }) });
const editorSchema = z.object({
  viewType: z.string(),
  selector: z.array(z.object({ filenamePattern: z.optional(z.string()) })),
});

/** As in `*.vcd` and `*.{fst,vcd}`. An editor for every file, such as a hex editor, is no waveform viewer. */
const NAMES_VCD = /\*\.(?:vcd|\{(?:[^}]*,)?vcd(?:,[^}]*)?\})$/i;

/** The first editor for VCD files that the given manifests of extensions declare. */
export function waveformEditor(manifests: readonly unknown[]): string | undefined {
  return manifests
    .flatMap((manifest) => manifestSchema.safeParse(manifest).data?.contributes.customEditors ?? [])
    .flatMap((editor) => editorSchema.safeParse(editor).data ?? [])
    .find(({ selector }) => selector.some(({ filenamePattern = "" }) => NAMES_VCD.test(filenamePattern)))?.viewType;
}
