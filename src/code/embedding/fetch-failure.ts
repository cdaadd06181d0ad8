import { codeOf, messageOf } from "../../protocol/errors";

/** `fetch` itself says only "fetch failed". */
export function whyUnreachable(error: unknown): string {
  return error instanceof Error && error.cause ? whyUnreachable(error.cause) : (codeOf(error) ?? messageOf(error));
}
