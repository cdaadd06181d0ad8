import path from "node:path";
import { z } from "zod";
import { hashOf } from "../../workspace/hash";
import { homeFolder } from "../../workspace/locations";
import { readStored, writeStored } from "../../workspace/stored-files";

const ruleSchema = z.object({
  kind: z.enum(["command", "tool"]),
  /** A whole command, or a tool's name. */
  subject: z.string(),
  answer: z.enum(["always", "never"]),
});
export type Rule = z.infer<typeof ruleSchema>;

const FORMAT = { version: 1, schema: z.object({ workspace: z.string(), rules: z.array(ruleSchema) }) };

/** The simple commands in a command line, roughly. Too many is harmless, since they only ever refuse. */
function simpleCommands(line: string): string[] {
  return line.split(/[;&|\n()`]/).map((piece) => piece.trim().replace(/\s+/g, " "));
}

/** What the user has allowed or refused for good in one workspace. It is kept where no repository can bring its own. */
export class StandingRules {
  private readonly file: string;

  constructor(private readonly root: string) {
    this.file = path.join(homeFolder(), "approvals", `${hashOf(root).slice(0, 16)}.json`);
  }

  async list(): Promise<Rule[]> {
    return (await readStored(this.file, FORMAT))?.rules ?? [];
  }

  /** Always covers the very same text and no more. Never also covers a longer line that has the command in it. */
  async answerFor(kind: Rule["kind"], subject: string): Promise<Rule["answer"] | undefined> {
    const rules = (await this.list()).filter((rule) => rule.kind === kind);
    const pieces = simpleCommands(subject);
    const isWithin = (rule: Rule) => simpleCommands(rule.subject).every((piece) => !piece || pieces.includes(piece));
    if (rules.some((rule) => rule.answer === "never" && isWithin(rule))) return "never";
    return rules.find((rule) => rule.subject === subject)?.answer;
  }

  async add(rule: Rule): Promise<void> {
    await this.save([...(await this.list()), rule]);
  }

  clear(): Promise<void> {
    return this.save([]);
  }

  private save(rules: Rule[]): Promise<void> {
    return writeStored(this.file, FORMAT, { workspace: this.root, rules });
  }
}
