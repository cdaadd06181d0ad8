import type { Port } from "./design";

type Named = Pick<Port, "name" | "direction">;

/** The name in lower snake case, without an affix that only repeats the port's direction. */
export function bareName({ name, direction }: Named): string {
  const snake = snakeCase(name).replace(/^io_(?=.)/, "");
  return direction === "output"
    ? snake.replace(/^o_(?=.)|(?<=.)_(o|out)$/, "").replace(/_no$/, "_n")
    : snake.replace(/^i_(?=.)|(?<=.)_(i|in)$/, "").replace(/_ni$/, "_n");
}

export function snakeCase(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").toLowerCase();
}

export function isClockName(port: Named): boolean {
  return /(clk|clock)_?(\d*|[a-z])$|^(ck|tck)$/.test(bareName(port));
}

/** `exact` is a name such as `rst_n` or `s_axi_aresetn`; `loose` only has the word in it. */
export function resetNameMatch(port: Named): "exact" | "loose" | undefined {
  const name = bareName(port);
  if (/(^|_)(n?[ahpstrw]?(rst|reset)|sys(rst|reset)|por)(_?[nbl])?_?\d*$/.test(name)) {
    return "exact";
  }
  return /(^|_)[a-z]{0,2}(?<!fi|bu|wo)rstn?(_|\d|$)|(?<!p)reset|^(res|clr|clear|init)(_?n)?$/.test(name)
    ? "loose"
    : undefined;
}

/** True for the reset of one part or clock of a design, such as `rst_rx` or `reset_core_n`. */
export function isDomainResetName(port: Named): boolean {
  return /^[as]?(rst|reset)n?_(?!(req|done|ack|en|val|value)(_n)?$)[a-z\d]+(_n)?$/.test(bareName(port));
}

export function isActiveLowName(port: Named): boolean {
  return /_n$|(rst|reset|por)_?[nbl](_|\d|$)|(^|_)n_?(rst|reset)|^n_?(valid|vld)|(valid|vld)(n|_[bl])$/.test(
    bareName(port),
  );
}

/**
 * What a one-bit input outside any handshake seems to be for. `enable` lets the whole design run;
 * `cancel` may rightly withdraw a transfer.
 */
export function inputRole(port: Named): "enable" | "cancel" | "other" {
  const name = bareName(port);
  if (/^(en|ena|enable|ce|cke|clken|tick|(clk|clock|cnt|count)_(en|enable))(_n)?$/.test(name)) {
    return "enable";
  }
  const cancel = /flush|clear|clr|abort|kill|cancel|squash|drop|discard|branch|redirect|restart/;
  return cancel.test(name) || resetNameMatch(port) ? "cancel" : "other";
}

/** The level at which a one-bit input asks for nothing special. */
export function idleLevel(port: Named): 0 | 1 {
  const isSerialLine = /^(uart_|ser(ial)?_)?rxd?$/.test(bareName(port));
  return isSerialLine || (inputRole(port) === "enable") !== isActiveLowName(port) ? 1 : 0;
}

/** True for names that can only be the contents of a transfer, never a status or a setting. */
export function isPayloadName(port: Named): boolean {
  const payload =
    /(data|payload|last|keep|strb|user|dest|addr|resp|result|byte|word)\d*$|(^|_)(bits|dat|din|dout|d|q|msg|sum)(_|$)/;
  return payload.test(bareName(port));
}

/** True for the address or data of a memory or bus port. */
export function isBusName(port: Named): boolean {
  return /(addr|adr|data|dat)\d*$/.test(bareName(port));
}

/** True for an output that says when a memory or bus port is in use. */
export function isStrobe(port: Named): boolean {
  return port.direction === "output" && /(^|_)(req|stb|cyc|we|read|write|[rw]?en)\d*$/.test(bareName(port));
}

/** True for an output that tells its neighbour when data may move. */
export function isFlowControlName(port: Named): boolean {
  return /(valid|vld)$|(^|_)[rw]?(full|empty)$/.test(bareName(port)) && !/invalid/i.test(port.name);
}

/** The value at which a test or power pin is out of the way; undefined for any other input. */
export function tieOffFor(port: Named): number | undefined {
  const name = bareName(port);
  if (/^(vdd|vcc|vpwr)[a-z]?\d*$/.test(name)) return 1;
  if (/^(vss|gnd|vgnd)[a-z]?\d*$/.test(name)) return 0;
  if (/^(test|scan|dft)_?(en|enable|mode|rst|reset)(_?n)?$/.test(name)) {
    return isActiveLowName(port) ? 1 : 0;
  }
  return undefined;
}

// Python's keywords, and `prev`, which a sample uses for the cycle before.
const RESERVED = new Set(
  `False None True and as assert async await break class continue def del elif else except finally
   for from global if import in is lambda nonlocal not or pass raise return try while with yield
   prev`.split(/\s+/),
);

/** A distinct Python attribute for each name. Names that Python can spell are kept. */
export function pythonNames(names: string[]): string[] {
  const isUsable = (name: string) => /^(?!__)[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name);
  const taken = new Set(names.filter(isUsable));
  return names.map((name) => {
    if (isUsable(name)) return name;
    let candidate = name.replace(/\W/g, "_").replace(/^(?=\d|__)/, "p");
    while (taken.has(candidate) || RESERVED.has(candidate)) candidate += "_";
    taken.add(candidate);
    return candidate;
  });
}
