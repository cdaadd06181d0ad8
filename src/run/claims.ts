import { randomBytes, randomInt } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { namesIn } from "../process/toolchain/machine";
import { isAlive, thisProcess } from "../session/owner";
import { hashOf } from "../workspace/hash";
import { homeFolder } from "../workspace/locations";

const CLAIM_FILE = /^(\w+)\.(\d+)\.(\d*)\.\w+\.claim$/;
const ATTEMPTS = 4;
const RETRY_MS = { least: 10, most: 80 };
const WAIT_MS = 250;

export type Release = () => void;

function keyOf(name: string): string {
  return hashOf(name).slice(0, 16);
}

/**
 * Locks between processes that a kill cannot leave stuck. Each claimant makes an empty file that names it, and then
 * looks for a living rival's. So no lock is ever taken over, which two processes could do at once.
 */
export class Claims {
  constructor(private readonly folder: string) {}

  /** Undefined if another holds the name. */
  async take(name: string): Promise<Release | undefined> {
    // Two that claim at the same moment both step back.
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (attempt > 0) await sleep(randomInt(RETRY_MS.least, RETRY_MS.most));
      const release = this.tryOnce(name);
      if (release) return release;
    }
    return undefined;
  }

  /** Waits for the name to be free. `onWait` is called once, if it is not. */
  async waitFor(name: string, signal: AbortSignal, onWait: () => void): Promise<Release> {
    let release = await this.take(name);
    if (!release) onWait();
    while (!release) {
      await sleep(WAIT_MS);
      signal.throwIfAborted();
      release = await this.take(name);
    }
    return release;
  }

  /** Holds a name whoever else does, for `holders` to count. */
  share(name: string): Release {
    const { pid, started = "" } = thisProcess();
    const own = `${keyOf(name)}.${pid}.${started}.${randomBytes(4).toString("hex")}.claim`;
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(path.join(this.folder, own), "");
    } catch {
      // Where nothing can be written there is nothing to corrupt, and the first real write says what is wrong.
      return () => undefined;
    }
    return () => rmSync(path.join(this.folder, own), { force: true });
  }

  holders(name: string): number {
    return this.living().filter((file) => file.startsWith(`${keyOf(name)}.`)).length;
  }

  anyHeld(): boolean {
    return this.living().length > 0;
  }

  private tryOnce(name: string): Release | undefined {
    const release = this.share(name);
    if (this.holders(name) <= 1) return release;
    release();
    return undefined;
  }

  /** The files of the claims that are held. Those of dead processes are removed. */
  private living(): string[] {
    return namesIn(this.folder).filter((name) => {
      const [, key, pid, started] = CLAIM_FILE.exec(name) ?? [];
      if (!key) return false;
      if (isAlive({ pid: Number(pid), started: started || undefined })) return true;
      rmSync(path.join(this.folder, name), { force: true });
      return false;
    });
  }
}

/** A session that is at work, in any window or terminal, holds its id here, and a share of its workspace's root. */
export function sessionClaims(): Claims {
  return new Claims(path.join(homeFolder(), "claims"));
}
