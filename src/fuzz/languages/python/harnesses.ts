import { fillTemplate } from "../common/template";
import { runInputs } from "../interpreted/driver";
import { placeHarness } from "../interpreted/fuzzer";
import type { Thrown } from "../interpreted/protocol";
import type { Script } from "../interpreted/script";
import type { Harness, Problem } from "../language";
import { templatePath } from "./project";
import type { Facts, Variant } from "./reading";

const HELPERS = "from faultline_input import Input, finish";
const TRIAL_INPUTS = ["a", "1", "a=1\nb=2\n", "[1, 2]", "0123456789abcdef0123456789abcdef"].map((text) =>
  Buffer.from(text),
);
const MOST_TRIAL_SAMPLES = 12;
const TRIAL = { seconds: 1, milliseconds: 3000 };

function sourceOf(facts: Facts, { imports, lines }: Pick<Variant, "imports" | "lines">): string {
  return fillTemplate(templatePath("harness.txt"), {
    function: facts.function,
    imports: [...imports, HELPERS].join("\n"),
    body: lines.map((line) => `    ${line}`).join("\n"),
  });
}

/** The way of calling that the rules wrote a harness from, if they did. */
export function variantOf(facts: Facts, { source }: Harness): Variant | undefined {
  return facts.variants.find((variant) => sourceOf(facts, variant) === source);
}

/** `tried` names the variants that are not to be tried again. */
function harnessOf(facts: Facts, variant: Variant, tried: readonly string[]): Harness {
  const caveats = [
    ...variant.guesses.map(
      ({ name, kind, basis }) => `Nothing declares the type of ${name}. It is ${basis} to be ${kind}.`,
    ),
    ...variant.invented.map((name) => `The contents of ${name} are made up, and may not be valid.`),
  ];
  const repairs = [...tried, `variant-${facts.variants.indexOf(variant)}`];
  return { source: sourceOf(facts, variant), origin: "rule", repairs, caveats };
}

function isOfType(thrown: Thrown | undefined): boolean {
  return thrown?.classes.some((name) => name === "TypeError" || name === "AttributeError") ?? false;
}

/** Where a type is in doubt, runs each candidate on a few inputs, and takes the one that the code objects to least. */
async function bestByTrial(script: Script, facts: Facts, candidates: readonly Variant[]): Promise<Variant | undefined> {
  if (candidates.length < 2 || !candidates[0]?.guesses.length) return candidates[0];
  const samples = [...TRIAL_INPUTS, ...(await script.samples()).slice(0, MOST_TRIAL_SAMPLES)];
  let best: { variant: Variant; objections: number } | undefined;
  for (const variant of candidates) {
    const inputs = samples.map((sample) => Buffer.concat([sample, Buffer.alloc(variant.tail)]));
    const { thrown } = await runInputs(await placeHarness(script, harnessOf(facts, variant, [])), inputs, TRIAL);
    const objections = thrown.filter(isOfType).length;
    if (!best || objections < best.objections) best = { variant, objections };
    if (objections === 0) break;
  }
  return best?.variant;
}

export async function firstHarness(script: Script, facts: Facts): Promise<Harness> {
  const candidates = facts.variants.filter(({ hasOptions }) => hasOptions);
  const variant = await bestByTrial(script, facts, candidates);
  if (variant) return harnessOf(facts, variant, []);
  const obstacle = `No harness could be written for ${facts.function}. ${facts.obstacle}`;
  const lines = [
    `# Import ${facts.function} from ${facts.module}, and call it here with fuzz.text() or fuzz.binary().`,
  ];
  const source = sourceOf(facts, { imports: [], lines: [...lines, "raise NotImplementedError"] });
  return { source, origin: "rule", repairs: [], obstacle };
}

/** Another way of calling: the same with no options varied, or else with other types. */
export async function repairedHarness(script: Script, facts: Facts, harness: Harness, problem: Problem) {
  if (harness.obstacle || harness.origin === "user" || problem === "coverage") return undefined;
  // Where a model's harness is broken, the one by rule is the way back.
  if (harness.origin === "model") return facts.variants.length > 0 ? firstHarness(script, facts) : undefined;
  if (problem === "build") return undefined;
  const types = (variant: Variant | undefined) => JSON.stringify(variant?.guesses);
  const current = types(variantOf(facts, harness));
  const untried = facts.variants.filter((_, index) => !harness.repairs.includes(`variant-${index}`));
  const plainer = problem === "crash" ? untried.find((each) => !each.hasOptions && types(each) === current) : undefined;
  const others = untried.filter(({ hasOptions }) => hasOptions);
  const variant = plainer ?? (await bestByTrial(script, facts, others));
  return variant && harnessOf(facts, variant, harness.repairs);
}
