import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import type { Backend, Rule } from "./view";

const PROGRAM = "/usr/bin/sandbox-exec";
const PROBE_TIMEOUT_MS = 20_000;

/** A later line overrides an earlier one. Denying Mach services keeps out the keychain, the clipboard and `open`. */
const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny network*)",
  "(deny appleevent-send)",
  "(deny mach-lookup)",
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))',
  "(deny signal)",
  "(allow signal (target same-sandbox))",
  "(deny file-write*)",
  '(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))',
];
/** Only contents are denied: a program must still be able to pass through the folders above what it may read. */
const ACTIONS: Record<Rule["kind"], string> = {
  empty: "deny file-read-data file-write*",
  withhold: "deny file-read-data file-write*",
  read: "allow file-read-data",
  write: "allow file-read-data file-write*",
};

/** The arguments of `sandbox-exec` for some rules. Paths go in as parameters, so none is read as part of the profile. */
function seatbeltArguments(rules: readonly Rule[], makesLinks: boolean): string[] {
  const profile = [
    ...BASE,
    ...rules.map(({ kind }, index) => `(${ACTIONS[kind]} (subpath (param "PATH${index}")))`),
    ...(makesLinks ? [] : ["(deny file-write-create (vnode-type SYMLINK))"]),
  ];
  return ["-p", profile.join("\n"), ...rules.map((rule, index) => `-DPATH${index}=${rule.path}`), "--"];
}

/** The sandbox of macOS, if it takes a profile of this kind. It does not inside another sandbox. */
export async function probeSeatbelt(): Promise<Backend | undefined> {
  const trial = [...seatbeltArguments([{ path: "/private/tmp", kind: "empty" }], false), "/usr/bin/true"];
  if ((await execa(PROGRAM, trial, { reject: false, timeout: PROBE_TIMEOUT_MS })).failed) return undefined;
  const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "faultline-")));
  process.once("exit", () => rmSync(scratch, { recursive: true, force: true }));
  return {
    program: PROGRAM,
    ownUser: false,
    wrap: ({ command, args }, { rules }, { makesLinks = false }) => ({
      command: PROGRAM,
      args: [...seatbeltArguments([...rules, { path: scratch, kind: "write" }], makesLinks), command, ...args],
      env: { TMPDIR: scratch },
    }),
  };
}
