import { createHash } from "node:crypto";

/** SHA-256 in hexadecimal. Stored files and folders are named by it, so it must stay as it is. */
export function hashOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
