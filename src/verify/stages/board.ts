import type { Status } from "../../protocol/parts";
import type { StageVerdict } from "../../protocol/pictures";
import { cutText, type Stream } from "../../session/stream";
import type { FlatStages } from "./flatten";
import { NO_PROGRESS, type Progress } from "./progress";
import { stageTodos } from "./statuses";

const KEY = "stages";
const LONGEST_VERDICT = 200;

/** A gate's words on one short line. The whole is in the call that ran it. */
export function stageVerdict(id: string, passed: boolean, words: string): StageVerdict {
  const line = words.trim().replace(/\n- /, " ").replace(/\n- /g, ", ").replace(/\s+/g, " ");
  return { id, passed, text: line.length > LONGEST_VERDICT ? `${cutText(line, LONGEST_VERDICT)}…` : line };
}

/** Shows a flow's stages, each with what its gate said last. */
export class StageBoard {
  progress = NO_PROGRESS;
  private current: Status = "pending";
  private verdicts: StageVerdict[];

  constructor(
    private readonly stream: Stream,
    private readonly flow: FlatStages,
  ) {
    // A resumed run does not judge its closed stages again.
    const view = stream.shown(KEY)?.view;
    this.verdicts = view?.kind === "stages" ? view.verdicts : [];
  }

  show(progress: Progress, current: Status): void {
    this.progress = progress;
    this.current = current;
    const items = stageTodos(this.flow, progress, current);
    this.stream.put(KEY, { type: "todo", items, view: { kind: "stages", title: "Stages", verdicts: this.verdicts } });
  }

  record(stageId: string, passed: boolean, words: string): void {
    // A stage with children has its own gate as the last of them.
    const id = this.flow.stages.some((stage) => stage.id.startsWith(`${stageId}/`)) ? `${stageId}/` : stageId;
    this.verdicts = [...this.verdicts.filter((verdict) => verdict.id !== id), stageVerdict(id, passed, words)];
    this.show(this.progress, this.current);
  }
}
