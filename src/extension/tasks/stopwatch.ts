/** Adds up the time for which something was going, over however many stretches. */
export class Stopwatch {
  private spent = 0;
  private since: number | undefined;

  set(going: boolean): void {
    this.spent = this.elapsed;
    this.since = going ? Date.now() : undefined;
  }

  /** In milliseconds. */
  get elapsed(): number {
    return this.spent + (this.since === undefined ? 0 : Date.now() - this.since);
  }
}

/** Such as `7s`, `2m 05s` or `1h 03m`. */
export function describeDuration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const two = (count: number) => String(count % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${two(seconds)}s` : `${Math.floor(minutes / 60)}h ${two(minutes)}m`;
}

/** Such as `<1m`, `2m` or `1h 03m`. */
export function describeMinutes(milliseconds: number): string {
  return milliseconds < 60_000 ? "<1m" : describeDuration(milliseconds).replace(/ \d+s$/, "");
}
