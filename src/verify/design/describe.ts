import { inlineCode as code, escapeMarkdown } from "../../protocol/markdown";
import type { Design, Port } from "./design";

/** The design's interface and how it is driven, as Markdown. It shows nothing of any module's body. */
export function describeDesign(design: Design): string {
  const ports = ["| Port | Direction | Bits |", "|---|---|---|", ...design.ports.map(portRow)];
  const notes = design.notes.map((note) => `- ${escapeMarkdown(note)}`);
  const parameters = design.parameters.map(({ name, value }) => code(`${name} = ${value}`));
  return [
    `Module ${code(design.top)}, in ${code(design.file)}.`,
    ports.join("\n"),
    [...item("Parameters", parameters), describeProtocols(design), ...notes].join("\n"),
  ].join("\n\n");
}

/** What was inferred or declared, as a Markdown list. */
export function describeProtocols(design: Design): string {
  const clocks = design.clocks.map(({ port, edge, periodNs }) => `${code(port)} (${edge} edge, ${periodNs} ns)`);
  const resets = design.resets.map(
    ({ port, active, async, basis }) => `${code(port)} (active ${active}, ${async ? "a" : ""}synchronous, ${basis})`,
  );
  const handshakes = design.handshakes.map(({ valid, ready, data, direction, basis }) => {
    const carrying = data.length > 0 ? ` carrying ${data.map(code).join(", ")}` : "";
    return `${code(valid)}/${code(ready)}${carrying} (${direction}, ${basis})`;
  });
  const interlocks = design.interlocks.map(({ input, blockedBy }) => `no ${code(input)} while ${code(blockedBy)}`);
  return [
    ...item("Clocks", clocks.length > 0 ? clocks : ["none"]),
    ...item("Resets", resets.length > 0 ? resets : ["none"]),
    ...item("Handshakes", handshakes),
    ...item("Random stimulus", interlocks),
    ...item("Tied off", assignments(design.tieOffs)),
    ...item("Defines", assignments(design.defines)),
  ].join("\n");
}

function item(label: string, values: string[]): string[] {
  return values.length > 0 ? [`- ${label}: ${values.join("; ")}`] : [];
}

function assignments(values: Record<string, string | number>): string[] {
  return Object.entries(values).map(([name, value]) => code(`${name} = ${value}`));
}

function portRow(port: Port): string {
  const name = code(port.name) + (port.pythonName === port.name ? "" : ` (in tests: ${code(port.pythonName)})`);
  const bits = [...port.dimensions, port.width].join(" × ") + (port.signed ? ", signed" : "");
  const values = port.legalValues ? `, one of ${port.legalValues.join(" ")}` : "";
  return `| ${name.replaceAll("|", "\\|")} | ${port.direction} | ${bits}${values} |`;
}
