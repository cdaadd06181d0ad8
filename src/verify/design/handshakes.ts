import type { Handshake, Interlock, Port } from "./design";
import { bareName, inputRole, isActiveLowName, isPayloadName, snakeCase } from "./port-names";

const VALID = /(?<![a-z]in|^in|_in)valid|vld|(?<=^|_)val(?=_|$)/;
const READY = /ready|rdy|(?<=^|_)accept$/;
const STATUS = /count|cnt|level|fill|full|empty|busy|idle|depth|usage|occup|flow|irq|stat|done/;
const OPERAND = /^([abcxy]|(op|operand|src)_?[abc\d]|dividend|divisor|multiplicand|multiplier)$/;
const PLAIN_DATA = /^((in|out)_?)?(data|dat|payload|d|q|din|dout|result|last|sum)$/;

const isFlag = (port: Port) => port.width === 1 && port.dimensions.length === 0;

/** The checks take high to mean valid, so they would read an active-low channel backwards. */
const isValid = (port: Port) => isFlag(port) && VALID.test(bareName(port)) && !isActiveLowName(port);

/** What comes before and after the word for valid or ready, as in `s_axis_t` + `valid`. */
function around(name: string, word: RegExp): string | undefined {
  return word.test(name) ? name.replace(word, "*") : undefined;
}

/** For designs where `in_` and `out_` give each port's own direction, so `out_ready` answers `in_valid`. */
function withoutDirectionWord(port: Port): string {
  return bareName(port).replace(port.direction === "input" ? /^in_/ : /^out_/, "");
}

function readyFor(valid: Port, ports: Port[]): Port | undefined {
  const candidates = ports.filter((port) => isFlag(port) && port.direction !== valid.direction);
  // In `valid_in`, "in" may name the channel, so whole names are tried before bare ones.
  for (const nameOf of [(port: Port) => snakeCase(port.name), bareName, withoutDirectionWord]) {
    const pattern = around(nameOf(valid), VALID);
    const ready = pattern && candidates.find((port) => around(nameOf(port), READY) === pattern);
    if (ready) return ready;
  }
  return undefined;
}

/** Which of the valid signals, if any, says when `port` carries something. */
function ownerOf(port: Port, valids: Port[]): Port | undefined {
  const name = bareName(port);
  if (VALID.test(name) || READY.test(name) || STATUS.test(name)) return undefined;
  if (isFlag(port) && port.direction === "input" && inputRole(port) !== "other") return undefined;
  const sameWay = valids.filter((valid) => valid.direction === port.direction);
  const matches = sameWay.flatMap((valid) => {
    const [before = "", after = ""] = bareName(valid).split(VALID);
    const shares = `${name}_`.startsWith(before) && name.endsWith(after);
    const length = before.length + after.length;
    return shares && length > 0 ? [{ valid, length }] : [];
  });
  const best = matches.sort((a, b) => b.length - a.length)[0]?.valid;
  if (best || sameWay.length !== 1) return best;
  const unnamedChannel = sameWay.every((valid) => bareName(valid).replace(VALID, "") === "");
  const isBarePayload = isPayloadName(port) && !name.includes("_");
  return PLAIN_DATA.test(name) || (unnamedChannel && isBarePayload) ? sameWay[0] : undefined;
}

/** Beside `mem_addr`, an output called `mem_next_addr` most likely belongs to something else. */
function dataOf(valid: Port, ports: Port[], valids: Port[]): Port[] {
  const owned = ports.filter((port) => ownerOf(port, valids) === valid);
  if (owned.length === 0) return operandsOf(valid, ports, valids);
  const words = (port: Port) => bareName(port).split("_").length;
  const direct = owned.filter((port) => words(port) <= words(valid) || /_(bits|payload)_/.test(bareName(port)));
  return valid.direction === "output" && direct.length > 0 ? direct : owned;
}

/** An arithmetic unit has one channel each way, and names its data for what it is, as in `a` or `quotient`. */
function operandsOf(valid: Port, ports: Port[], valids: Port[]): Port[] {
  const sameWay = (port: Port) => port.direction === valid.direction;
  if (valids.filter(sameWay).length > 1 || withoutDirectionWord(valid).replace(VALID, "") !== "") return [];
  return ports.filter((port) => {
    const name = bareName(port);
    if (!sameWay(port) || isFlag(port)) return false;
    // Any other input may be a setting, which must not change with every transfer.
    return port.direction === "input" ? OPERAND.test(name) : !name.includes("_") && !STATUS.test(name);
  });
}

/** For each output that has one, the valid output that goes with it, with or without a ready. */
export function qualifiers(ports: Port[], handshakes: Handshake[]): Map<string, string> {
  const outputs = ports.filter((port) => port.direction === "output");
  const valids = outputs.filter(isValid);
  const byName = outputs.flatMap((port) => {
    const valid = ownerOf(port, valids);
    return valid ? [[port.name, valid.name] as const] : [];
  });
  const stated = handshakes.flatMap(({ valid, data }) => data.map((name) => [name, valid] as const));
  return new Map([...byName, ...stated]);
}

/** Pairs valid and ready ports by name. `ports` leaves out clocks, resets and tie-offs. */
export function inferHandshakes(ports: Port[]): Handshake[] {
  const oneWay = ports.filter((port) => port.direction !== "inout");
  const valids = oneWay.filter(isValid);
  // Random stimulus answers requests that were never made, which a bus master need not survive.
  const takesResponses = valids.some(
    (valid) =>
      valid.direction === "input" &&
      /(^|_)([rb]|rsp_?|resp(onse)?_?)(valid|vld)/.test(bareName(valid)) &&
      valids.some((other) => /(^|_)(a[rw]|req(uest)?_?|cmd_?)(valid|vld)/.test(bareName(other))),
  );
  return valids.flatMap((valid): Handshake[] => {
    const ready = readyFor(valid, oneWay);
    if (!ready) return [];
    // Chisel's Decoupled interfaces, unlike its Irrevocable ones, may withdraw an offer.
    const mayWithdraw = valid.direction === "output" && /^io_.*_valid$/.test(valid.name);
    return [
      {
        valid: valid.name,
        ready: ready.name,
        data: dataOf(valid, oneWay, valids).map((port) => port.name),
        direction: valid.direction === "input" ? "input" : "output",
        basis: takesResponses || mayWithdraw ? "guessed" : "recognised",
      },
    ];
  });
}

const INTERLOCKS = [
  { input: /^(push|put|enq|write|wr|we|wen|winc|w_en|(wr|write|push)_?(en|req))$/, by: /^(fifo_|wr?_?)?full$/ },
  { input: /^(pop|get|deq|read|rd|re|ren|rinc|r_en|(rd|read|pop)_?(en|req))$/, by: /^(fifo_|rd?_?)?empty$/ },
  { input: /^(tx_)?start$/, by: /^(tx_)?busy$/ },
];

/** Finds pairs such as push and full, by name. */
export function interlockCandidates(ports: Port[]): Interlock[] {
  const find = (direction: Port["direction"], name: RegExp) =>
    ports.find((port) => isFlag(port) && port.direction === direction && name.test(bareName(port)));
  return INTERLOCKS.flatMap((rule) => {
    const input = find("input", rule.input);
    const blocker = find("output", rule.by);
    return input && blocker ? [{ input: input.name, blockedBy: blocker.name }] : [];
  });
}
