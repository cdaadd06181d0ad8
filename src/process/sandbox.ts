import { existsSync, mkdirSync } from "node:fs";
import { execa } from "execa";
import which from "which";

const ISOLATION = ["--unshare-all", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
/** `--dev` mounts an empty, private /dev/shm, which serves for temporary files. */
const PRIVATE_TEMP = ["--setenv", "TMPDIR", "/dev/shm"];
const PROBE_TIMEOUT_MS = 20_000;

/** The sockets of Docker, systemd and the desktop live here, and would act for a program that cannot write. */
const HIDDEN = "/run";

let probed: Promise<string | undefined> | undefined;

async function probe(): Promise<string | undefined> {
  const bwrap = process.platform === "linux" ? await which("bwrap", { nothrow: true }) : null;
  if (!bwrap) return undefined;
  const { failed } = await execa(bwrap, [...ISOLATION, "true"], { reject: false, timeout: PROBE_TIMEOUT_MS });
  return failed ? undefined : bwrap;
}

/** The path of a bubblewrap that works here. Containers and some distributions forbid the namespaces that it needs. */
export async function findSandbox(): Promise<string | undefined> {
  probed ??= probe();
  const found = await probed;
  // Only success is remembered, since the user may install it next.
  if (!found) probed = undefined;
  return found;
}

/** bubblewrap's arguments for a program that has no network and can change only `writes`. */
export function sandboxArguments(access: {
  cwd: string;
  reads: readonly string[];
  writes: readonly string[];
}): string[] {
  for (const folder of access.writes) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  return [
    ...ISOLATION,
    ...PRIVATE_TEMP,
    ...(existsSync(HIDDEN) ? ["--tmpfs", HIDDEN] : []),
    // The rest is readable already. Removable disks and NixOS's programs are mounted under /run.
    ...[...access.reads, "/run/media", "/run/current-system"]
      .filter((file) => /^\/(run|dev\/shm)\//.test(file))
      .flatMap((file) => ["--ro-bind-try", file, file]),
    ...access.writes.flatMap((file) => ["--bind", file, file]),
    "--chdir",
    access.cwd,
    "--",
  ];
}
