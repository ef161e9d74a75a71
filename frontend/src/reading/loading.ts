export type LoadState = "loading" | "loaded" | "failed";

export const STALL_MS = 15_000;

/** How the parts of one picture are arriving. Parts that hang count as failed, until they do arrive. */
export class Loading {
  private pending = 0;
  private arrived = false;
  private broken = false;
  private stalled = false;
  private complete = false;
  private timer?: ReturnType<typeof setTimeout>;

  /** A picture that is `onScreen` must also be drawn. Another is only asked for, to know that it can be had. */
  constructor(
    readonly onScreen: boolean,
    private readonly changed: () => void,
  ) {}

  /** Once it is loaded, the parts that zooming asks for matter only if they fail. */
  get state(): LoadState {
    if (this.broken || this.stalled) return "failed";
    return this.complete ? "loaded" : "loading";
  }

  watch(part: unknown): void {
    if (this.pending++ === 0) this.expectMore();
    Promise.resolve(part).then(
      () => this.settle(true),
      () => this.settle(false),
    );
  }

  drawn(): void {
    this.complete ||= this.arrived && !this.pending;
    this.changed();
  }

  private settle(arrived: boolean): void {
    this.pending--;
    this.arrived ||= arrived;
    this.broken ||= !arrived;
    this.stalled &&= this.pending > 0;
    this.complete ||= !this.onScreen && !this.pending;
    this.expectMore();
    this.changed();
  }

  private expectMore(): void {
    clearTimeout(this.timer);
    if (!this.pending) return;
    this.timer = setTimeout(() => {
      this.stalled = true;
      this.changed();
    }, STALL_MS);
  }
}
