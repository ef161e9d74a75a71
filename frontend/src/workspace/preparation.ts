import { api, isTransient } from "../api";
import { element } from "../dom";

// Also how long a view must rest before it is prepared.
const POLL_MS = 700;

export interface PreparationState {
  preparation: "ready" | "preparing" | "unavailable";
  reason: string;
}

/** Has the server prepare a view for the outline assist, and follows that while `status` is on show. */
export class Preparation {
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly status: HTMLElement,
    private readonly url: string,
    private readonly view: () => number[],
    private readonly onReady: () => void,
  ) {}

  /** Ask soon, in place of any earlier question. */
  check(delay = POLL_MS): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.ask(), delay);
  }

  show({ preparation, reason }: PreparationState): void {
    for (const line of this.status.querySelectorAll<HTMLElement>("[data-state]")) line.hidden = line.dataset.state !== preparation;
    // A screen reader would read out the same text again.
    const cause = element(".reason", this.status);
    if (cause.textContent !== reason) cause.textContent = reason;
  }

  private async ask(): Promise<void> {
    if (this.status.closest("[data-options][hidden]")) return;
    const { timer } = this;
    try {
      const state = await api<PreparationState>("POST", this.url, { view: this.view() });
      if (timer !== this.timer) return;
      this.show(state);
      if (state.preparation === "preparing") this.check();
      if (state.preparation === "ready") this.onReady();
    } catch (error) {
      // A click tells the user what is wrong.
      if (isTransient(error)) this.check(5 * POLL_MS);
    }
  }
}
