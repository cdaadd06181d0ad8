import { totalmem } from "node:os";
import type { Launch } from "./launch";
import { processFile, processIds } from "./process-table";

const MB = 1024 * 1024;
const POLL_MS = 500;
/** The kernel's limit counts threads too. It only has to hold a fork bomb until the next poll. */
const THREADS_PER_PROCESS = 4;

/** What a program may use, together with all that it starts. */
export interface Limits {
  memoryMb: number;
  processes: number;
  /** The size of any one file that it writes. */
  fileMb: number;
}

export function defaultLimits(): Limits {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { memoryMb: Math.round((memory / MB) * 0.75), processes: 1024, fileMb: 4096 };
}

/**
 * Starts a program through a shell that sets the limits which the kernel can keep. Memory is not among them:
 * AddressSanitizer reserves terabytes. The limit on processes is per user, so it needs `ownUser`, a user namespace.
 */
export function withKernelLimits({ command, args }: Launch, limits: Limits, { ownUser }: { ownUser: boolean }): Launch {
  const tasks = limits.processes * THREADS_PER_PROCESS;
  const steps = [
    "ulimit -c 0",
    `ulimit -f ${Math.ceil((limits.fileMb * MB) / 512)}`,
    // bash calls it -u, and dash -p.
    ...(ownUser ? [`ulimit -u ${tasks} || ulimit -p ${tasks}`] : []),
    // If memory runs out between polls, the kernel ends this rather than the editor.
    "echo 1000 >/proc/self/oom_score_adj",
  ];
  return {
    command: "/bin/sh",
    args: ["-c", `{ ${steps.join("; ")}; } 2>/dev/null; exec "$@"`, "sh", command, ...args],
  };
}

/** The memory of each process in the tree under `root`, in MB. Those that are not in it are added to `others`. */
function memoryOfTree(root: number, others: Set<number>): number[] {
  const present = new Set(processIds());
  for (const pid of others) if (!present.has(pid)) others.delete(pid);
  const table = new Map<number, { parent: number; memoryMb: number }>();
  for (const pid of present) {
    const status = others.has(pid) ? "" : processFile(pid, "status");
    const field = (name: string): number => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);
    if (status) table.set(pid, { parent: field("PPid"), memoryMb: (field("RssAnon") + field("RssShmem")) / 1024 });
  }
  const memory: number[] = [];
  for (const [pid, { memoryMb }] of table) {
    let ancestor = pid;
    while (ancestor !== root && table.has(ancestor)) ancestor = table.get(ancestor)?.parent ?? 0;
    if (ancestor === root) memory.push(memoryMb);
    // A parent that ended during the scan leaves it open whose this is.
    else if (ancestor === 0 || others.has(ancestor)) others.add(pid);
  }
  return memory;
}

/** On Linux, reports a program that goes past its memory or its processes. Returns the function that stops watching. */
export function watchLimits(
  pid: number,
  limits: Limits,
  onExceeded: (limit: "memory" | "processes", message: string) => void,
): () => void {
  const others = new Set<number>();
  const report = (limit: "memory" | "processes", excess: string): void => {
    clearInterval(timer);
    onExceeded(limit, `Faultline ended this program, which ${excess}.`);
  };
  const timer = setInterval(() => {
    const memory = memoryOfTree(pid, others);
    if (memory.length > limits.processes) report("processes", `ran more than ${limits.processes} processes`);
    else if (memory.reduce((sum, each) => sum + each, 0) > limits.memoryMb) {
      report("memory", `used more than ${limits.memoryMb} MB of memory`);
    }
  }, POLL_MS);
  return () => clearInterval(timer);
}
