import { existsSync, realpathSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import path from "node:path";
import { homeFolder } from "../../workspace/locations";

/** Other programs' temporary files and sockets, and under WSL the Windows home folders. */
const SHARED_FOLDERS = ["/tmp", "/var/tmp", "/run", "/dev/shm", "/mnt/c/Users"];

/** These stay hidden even if the workspace is the home folder, or a build's flags name them. */
const HOME_SECRETS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config", ".password-store", ".pki", ".vault-token"],
  ...[".gitconfig", ".mozilla", ".thunderbird", ".local/share/keyrings", ".cache/huggingface", ".m2/settings.xml"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".gradle/gradle.properties", ".terraform.d", ".condarc"],
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".bash_history", ".zsh_history"],
  ...["Library/Keychains", "Library/Cookies"],
];

function existing(files: readonly string[]): string[] {
  return [...new Set(files.filter((file) => existsSync(file)).map((file) => realpathSync.native(file)))];
}

function accountHome(): string[] {
  try {
    return [userInfo().homedir];
  } catch {
    // A container may run as a user that has no account.
    return [];
  }
}

export interface PrivatePlaces {
  homes: string[];
  /** Folders that are empty in the sandbox, but for what a program is known to need from them. */
  emptied: string[];
  /** Files and folders that are never shown by inference. */
  secrets: string[];
}

/** The places on this machine that sandboxed code has no business in, as real paths. */
export function privatePlaces(): PrivatePlaces {
  // Service accounts have such homes as / and /usr/sbin.
  const homes = existing([homedir(), ...accountHome()]).filter((home) => !/^\/((usr\/?)?(s?bin)?|dev.*)$/.test(home));
  const stores = ["sessions", "indexes", "consent", "approvals", "mcp.json"].map((name) =>
    path.join(homeFolder(), name),
  );
  return {
    homes,
    emptied: existing([...homes, ...SHARED_FOLDERS, tmpdir()]),
    secrets: existing([...homes.flatMap((home) => HOME_SECRETS.map((name) => path.join(home, name))), ...stores]),
  };
}
