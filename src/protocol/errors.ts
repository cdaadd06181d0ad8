/** A command that an editor can offer beside an error, as the way to fix it. */
export const ERROR_ACTIONS = ["doctor", "selectModel"] as const;
export type ErrorAction = (typeof ERROR_ACTIONS)[number];

/** Something that the user can put right. The message names the cause and the fix, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = "UserError";
  readonly action: ErrorAction | undefined;

  constructor(message: string, options: { action?: ErrorAction; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.action = options.action;
  }
}

/** The reason with which a stopped run's signal is aborted. */
export class CancelledError extends Error {
  override readonly name = "CancelledError";

  constructor() {
    super("Stopped.");
  }
}

// These compare names, since the extension and the engine are separate bundles with a copy of each class.
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && error.name === "UserError";
}

export function isCancelled(error: unknown): boolean {
  return error instanceof Error && error.name === "CancelledError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}
