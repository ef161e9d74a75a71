import { api, ApiError, isTransient } from "../api";
import { element } from "../dom";
import type { Showing } from "./showing";

export interface Reply {
  queue: Showing[];
  reference?: string;
}

interface Letter {
  url: string;
  body: unknown;
  at: number;
}

const RETRY_MS = 2000;
const PATIENCE_MS = 15_000;

/** Answers stay in the browser's storage until the server has taken or refused them. */
export class Outbox {
  private readonly prefix: string;
  private sending = false;

  constructor(
    rater: string,
    private readonly onReply: (key: string, reply: Reply) => void,
    private readonly onRefusal: (key: string, why: string) => void,
  ) {
    this.prefix = `oralsite.read/${rater}/`;
    window.addEventListener("online", () => void this.flush());
    window.addEventListener("beforeunload", (event) => this.keys().length && event.preventDefault());
  }

  /** Oldest first. */
  keys(): string[] {
    const stored = Object.keys(localStorage).filter((name) => name.startsWith(this.prefix));
    return stored.map((name) => name.slice(this.prefix.length)).toSorted((a, b) => this.letter(a).at - this.letter(b).at);
  }

  send(key: string, url: string, body: unknown): void {
    localStorage.setItem(this.prefix + key, JSON.stringify({ url, body, at: Date.now() }));
    void this.flush();
  }

  async flush(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    for (let key = this.keys()[0]; key; key = this.keys()[0]) {
      const delivered = await this.deliver(key);
      element("#unsent").hidden = delivered;
      if (!delivered) {
        setTimeout(() => void this.flush(), RETRY_MS);
        break;
      }
    }
    this.sending = false;
  }

  private letter(key: string): Letter {
    return JSON.parse(localStorage.getItem(this.prefix + key) ?? "{}") as Letter;
  }

  private async deliver(key: string): Promise<boolean> {
    const { url, body } = this.letter(key);
    const outcome = await api<Reply>("POST", url, body, AbortSignal.timeout(PATIENCE_MS)).catch((error: Error) => error);
    const signedOut = outcome instanceof ApiError && [401, 403].includes(outcome.status);
    element("#sign-in").hidden = !signedOut;
    if (outcome instanceof Error && (signedOut || isTransient(outcome))) return false;
    localStorage.removeItem(this.prefix + key);
    if (outcome instanceof Error) this.onRefusal(key, outcome.message);
    else this.onReply(key, outcome);
    return true;
  }
}
