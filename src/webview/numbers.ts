const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Such as "26.9K". */
export function compact(count: number): string {
  return short.format(count);
}

export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Number((seconds / 3600).toFixed(1))} h`;
}
