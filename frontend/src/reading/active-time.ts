const IDLE_MS = 60_000;

/** Time with the page in view, in which a pause counts for a minute at most. */
export class ActiveTime {
  private total = 0;
  private since = performance.now();

  constructor() {
    for (const name of ["keydown", "pointerdown", "pointermove", "wheel"]) {
      document.addEventListener(name, () => this.count(), { passive: true, capture: true });
    }
    document.addEventListener("visibilitychange", () => (document.hidden ? this.count() : (this.since = performance.now())));
  }

  restart(seconds: number): void {
    [this.total, this.since] = [seconds * 1000, performance.now()];
  }

  seconds(): number {
    this.count();
    return Math.round(this.total / 100) / 10;
  }

  private count(): void {
    const now = performance.now();
    this.total += Math.min(now - this.since, IDLE_MS);
    this.since = now;
  }
}
