/** The ids of the selected regions. */
export class Selection {
  private current: readonly string[] = [];
  private readonly listeners: (() => void)[] = [];

  get ids(): readonly string[] {
    return this.current;
  }

  set(ids: readonly string[]): void {
    this.current = ids;
    for (const listener of this.listeners) listener();
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }
}
