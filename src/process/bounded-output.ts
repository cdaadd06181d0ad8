/** Keeps the start and the end of a program's output: the first error and the final verdict. */
export class BoundedOutput {
  private head = "";
  private tail = "";
  private length = 0;

  constructor(private readonly limit: number) {}

  get truncated(): boolean {
    return this.length > this.limit;
  }

  add(text: string): void {
    this.length += text.length;
    const half = Math.ceil(this.limit / 2);
    const room = Math.max(0, half - this.head.length);
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    // Trimming only at twice the size keeps the cost of a flood linear.
    if (this.tail.length > 2 * half) this.tail = this.tail.slice(-half);
  }

  toString(): string {
    if (!this.truncated) return this.head + this.tail;
    const tail = this.tail.slice(-Math.floor(this.limit / 2));
    return `${this.head}\n[${this.length - this.head.length - tail.length} characters left out]\n${tail}`;
  }
}
