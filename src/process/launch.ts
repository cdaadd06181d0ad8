/** A command line, as it is wrapped on its way to being started. */
export interface Launch {
  command: string;
  args: readonly string[];
  /** Added to the program's environment. */
  env?: Record<string, string>;
  /** Given to the command on file descriptor 3. */
  fd3?: Uint8Array | undefined;
}
