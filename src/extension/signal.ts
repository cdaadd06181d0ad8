/** Something to listen to. Unlike VS Code's EventEmitter, it also works in tests that have no editor. */
export class Signal<Value = void> {
  private readonly listeners = new Set<(value: Value) => void>();

  listen(listener: (value: Value) => void): { dispose(): void } {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  }

  fire(value: Value): void {
    for (const listener of this.listeners) listener(value);
  }
}
