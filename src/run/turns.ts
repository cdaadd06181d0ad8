const tails = new Map<string, Promise<unknown>>();

/** Does some work once all that this process was given earlier under the same name has ended. */
export function inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
  const result = (tails.get(name) ?? Promise.resolve()).then(work);
  const tail = result
    .catch(() => undefined)
    .then(() => {
      if (tails.get(name) === tail) tails.delete(name);
    });
  tails.set(name, tail);
  return result;
}
