import { ApiError } from "../api";
import { element } from "../dom";

/**
 * The server's answer to a question that keeps changing. One request is out at a time, and only the
 * answer to the latest question is ever shown or confirmed.
 */
export class Proposal<T> {
  answer: T | undefined;
  private round = 0;
  private working?: Promise<void>;

  /** `ask` returns nothing while there is no question. `status` tells of waiting and of failure. */
  constructor(
    private readonly status: HTMLElement,
    private readonly ask: () => Promise<T> | undefined,
    private readonly show: () => void,
  ) {}

  /** The question has changed. */
  refresh(): void {
    this.round++;
    this.status.ariaBusy = "true";
    this.working ??= this.work();
  }

  /** Drop the answer at once, then ask whatever is left to ask. */
  reset(): void {
    this.answer = undefined;
    this.show();
    this.refresh();
  }

  /** Act on the latest answer. Without one, ask again, since the connection may be back. */
  async confirm(take: (answer: T) => void): Promise<void> {
    await this.working;
    if (this.answer) take(this.answer);
    else this.refresh();
  }

  private async work(): Promise<void> {
    let startedIn: number;
    let outcome: PromiseSettledResult<T | undefined>;
    do {
      startedIn = this.round;
      [outcome] = await Promise.allSettled([this.ask()]);
    } while (startedIn !== this.round);
    this.working = undefined;
    this.answer = outcome.status === "fulfilled" ? outcome.value : undefined;
    this.status.ariaBusy = null;
    element(".problem", this.status).textContent = outcome.status === "rejected" ? this.explain(outcome.reason) : "";
    this.show();
  }

  private explain(error: unknown): string {
    return error instanceof ApiError && error.status === 400 ? error.message : this.status.dataset.unreachable!;
  }
}
