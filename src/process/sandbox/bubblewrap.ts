import { release } from "node:os";
import { execa } from "execa";
import which from "which";
import { isFolder } from "../../workspace/file-kinds";
import { seccompFilter } from "./seccomp";
import type { Backend, Rule } from "./view";

const PROBE_TIMEOUT_MS = 20_000;
// Under root, a program would otherwise keep the right to undo the mounts.
const ISOLATION = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];
const SYSTEM = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
/** A program may write to these. They are its own, lie in memory, and go when it ends. */
const SCRATCH = ["/tmp", "/dev/shm"];
const SCRATCH_BYTES = 2 * 1024 ** 3;

function mount({ path, kind }: Rule, scratchSize: string[]): string[] {
  switch (kind) {
    case "empty":
      return [...(SCRATCH.includes(path) ? scratchSize : []), "--tmpfs", path];
    case "read":
      return ["--ro-bind-try", path, path];
    case "write":
      return ["--bind", path, path];
    case "withhold":
      // Devices do not open through such a mount, so a reader is told "Permission denied".
      return isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  }
}

/** Since Linux 5.14, the limit on processes counts those of each user namespace apart. */
function countsPerNamespace(): boolean {
  return release().localeCompare("5.14", "en", { numeric: true }) >= 0;
}

/** bubblewrap, if it is installed and may create namespaces. */
export async function probeBubblewrap(): Promise<Backend | undefined> {
  const program = process.platform === "linux" ? await which("bwrap", { nothrow: true }) : null;
  if (!program) return undefined;
  const works = async (options: string[]): Promise<boolean> => {
    const args = [...ISOLATION, ...SYSTEM, ...options, "--tmpfs", "/dev/shm", "/bin/sh", "-c", ":"];
    return !(await execa(program, args, { reject: false, timeout: PROBE_TIMEOUT_MS })).failed;
  };
  // bubblewrap has had --size since 0.7.
  const size = ["--size", String(SCRATCH_BYTES)];
  const hasSize = await works(size);
  if (!hasSize && !(await works([]))) return undefined;

  return {
    program,
    ownUser: countsPerNamespace(),
    wrap({ command, args }, { rules, links }, { cwd, makesLinks = false }) {
      const filter = seccompFilter(makesLinks);
      const sealed = rules.filter(
        ({ path, kind }) => (kind === "empty" && !SCRATCH.includes(path)) || (kind === "withhold" && isFolder(path)),
      );
      return {
        command: program,
        args: [
          ...ISOLATION,
          ...SYSTEM,
          ...rules.flatMap((rule) => mount(rule, hasSize ? size : [])),
          ...[...links].flatMap(([link, content]) => ["--symlink", content, link]),
          ...["--dir", cwd, "--chdir", cwd],
          ...["/dev", ...sealed.map(({ path }) => path)].flatMap((path) => ["--remount-ro", path]),
          ...(filter ? ["--seccomp", "3"] : []),
          ...["--", command, ...args],
        ],
        env: { TMPDIR: "/dev/shm" },
        fd3: filter,
      };
    },
  };
}
