import { UserError } from "../../protocol/errors";
import type { CompileError, Missing } from "../simulators/simulator";
import type { SimulatorName, Sources } from "./design";
import { VHDL_ADVICE } from "./find-top";
import type { RtlLibrary } from "./rtl-library";

const ENCRYPTED = /`pragma\s+protect\s+(begin_protected|data_block)|`protected/;
const VENDOR_CELL =
  /^(BUFG|[IO]BUF|IOBUF|MMCM|PLL|RAMB|DSP48|[IO]DDR|[IO]SERDES|FD[CPRS]E|LUT\d|SRL|SB_|EHXPLL|xpm_|alt(era_|sync|pll|ddio)|lpm_|[sd]cfifo|sky130_|DW\d*_)/;

const ICARUS_ADVICE = "Icarus reads only part of SystemVerilog: if the RTL is right, verify it with Verilator.";

/** The simulator's first error at its file and line, with the way round it where there is one. */
export async function explainErrors(
  errors: CompileError[],
  sources: Sources,
  library: RtlLibrary,
  simulator: SimulatorName | undefined,
): Promise<UserError> {
  const error = errors.find((each) => each.missing) ?? errors[0] ?? { message: "The design does not compile" };
  const place = error.file === undefined ? "" : `${error.file}:${error.line}: `;
  // An encrypted file hides even the name of its module, so it is known only by its own.
  const hidden = error.missing?.kind === "module" ? await library.namedAfter(error.missing.name) : [];
  for (const file of [...sources.files, ...sources.includes, ...hidden]) {
    if (ENCRYPTED.test(await library.text(file).catch(() => ""))) {
      return new UserError(
        `${file} is encrypted, and only its vendor's simulators can read it. ` +
          "Put a plain Verilog model of it in a filelist in its place.",
      );
    }
  }
  if (error.missing) return new UserError(place + (await explainMissing(error.missing, library)));
  const mayBeValid = simulator === "icarus" && (error.cause === "syntax" || error.cause === undefined);
  const advice = mayBeValid ? ICARUS_ADVICE : adviceFor(error, sources);
  return new UserError(`${place}${error.message.replace(/\.$/, "")}. ${advice}`);
}

async function explainMissing({ kind, name }: Missing, library: RtlLibrary): Promise<string> {
  if (/^uvm_/.test(name)) {
    return `${name} belongs to UVM, which Faultline does not run. Verify the design's own top module, not its testbench.`;
  }
  if (kind === "include") {
    return `the included file ${name} is not in the workspace. Add it, or use a filelist with +incdir+ for its folder.`;
  }
  if (kind === "macro") {
    return `the macro \`${name} is defined nowhere in the workspace. Use a filelist with +define+${name}=VALUE.`;
  }
  const vhdl = kind === "module" ? await library.vhdlEntity(name) : undefined;
  if (vhdl) return `${name} is a VHDL entity, in ${vhdl}. ${VHDL_ADVICE}`;
  if (kind === "module" && VENDOR_CELL.test(name)) {
    return `${name} looks like a vendor's cell. Add a plain Verilog model of it to the workspace, or name its library with -y in a filelist.`;
  }
  return `no file in the workspace declares the ${kind} ${name}. Add its source, or use a filelist that names it.`;
}

function adviceFor(error: CompileError, sources: Sources): string {
  switch (error.cause) {
    case "parameter-needed":
      return `Give it one with --param ${/'(\w+)'$/.exec(error.message)?.[1] ?? "NAME"}=VALUE.`;
    case "unknown-parameter":
      return `Only the parameters of ${sources.top} itself can be set; check --param and dut.yaml.`;
    case "interface-port":
      return "For a generic interface, write a wrapper module with a plain port for each signal, and verify that.";
    case "unsupported":
      return "The simulator lacks this construct: rewrite it, or hide it behind `ifndef VERILATOR or `ifndef __ICARUS__.";
    case "placeholder-type":
      return "If a type is a parameter whose default is only a placeholder, set it with --param NAME=PACKAGE::TYPE.";
    case "not-constant":
      return "If a parameter's default is only a placeholder, set it with --param NAME=VALUE; otherwise correct the RTL.";
    default:
      return error.cause === "syntax"
        ? "Correct the RTL and run again."
        : "Correct the RTL, or if it needs a macro, use a filelist with +define+NAME.";
  }
}
