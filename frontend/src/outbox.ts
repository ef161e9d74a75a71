// Work waits here, in the browser's storage, until the server has taken or refused it.
import { ApiError, isTransient } from "./api";
import { pause } from "./waiting";

export type SaveState = "saved" | "saving" | "slow" | "offline" | "signedOut" | "held";

/** What is particular to one kind of work. */
export interface OutboxOptions<Entry, Reply> {
  storage: Storage;
  /** Each entry is stored as JSON under this and its key. Keep both readable: browsers hold unsent work. */
  prefix: string;
  /** What earlier pages left is sent first, lowest first. */
  order(entry: Entry): number;
  /** May be called again for an entry that the server already has. */
  send(entry: Entry): Promise<Reply>;
  /** Whether a refusal may pass. The entry then stays stored, and the next page tries again. */
  holdsOn?(error: ApiError): boolean;
  onState(state: SaveState): void;
  onSaved(key: string, entry: Entry, reply: Reply): void;
  onRefused(key: string, entry: Entry, error: ApiError): void;
  onHeld?(key: string, entry: Entry, error: ApiError): void;
}

const RETRY_MS = 2000;
const SLOW_MS = 5000;

/** Sends its entries one at a time, in order, and waits out a lost connection or an expired login. */
export class Outbox<Entry, Reply> {
  private readonly entries: Map<string, Entry>;
  private readonly held = new Set<string>();
  private readonly unstored = new Set<string>();
  private sending = false;

  constructor(private readonly options: OutboxOptions<Entry, Reply>) {
    const { storage, prefix, order } = options;
    const stored = Array.from({ length: storage.length }, (_, index) => storage.key(index)!)
      .filter((name) => name.startsWith(prefix))
      .map((name): [string, Entry] => [name.slice(prefix.length), JSON.parse(storage.getItem(name)!)]);
    this.entries = new Map(stored.toSorted(([, a], [, b]) => order(a) - order(b)));
  }

  get keys(): string[] {
    return [...this.entries.keys()];
  }

  get waiting(): Entry[] {
    return [...this.entries.values()];
  }

  /** The browser's storage is full, so closing the page would lose something. */
  get atRisk(): boolean {
    return this.unstored.size > 0;
  }

  get isSending(): boolean {
    return this.sending;
  }

  /** Store an entry and send it. One that replaces another keeps its place in the order. */
  put(key: string, entry: Entry): void {
    this.entries.set(key, entry);
    try {
      this.options.storage.setItem(this.options.prefix + key, JSON.stringify(entry));
    } catch {
      this.unstored.add(key);
    }
    void this.flush();
  }

  drop(key: string): void {
    for (const keys of [this.entries, this.held, this.unstored]) keys.delete(key);
    this.options.storage.removeItem(this.options.prefix + key);
  }

  /** This page will not send the entry, but the next will. */
  hold(key: string): void {
    this.held.add(key);
  }

  /** Send a held entry after all, in a new form. */
  release(key: string, entry: Entry): void {
    this.held.delete(key);
    this.put(key, entry);
  }

  isHeld(key: string): boolean {
    return this.held.has(key);
  }

  discardHeld(): void {
    for (const key of this.held) this.drop(key);
  }

  async flush(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    const { onState } = this.options;
    if (this.entries.size) onState("saving");
    for (let key; (key = this.keys.find((one) => !this.held.has(one))); ) {
      const slow = setTimeout(() => onState("slow"), SLOW_MS);
      const obstacle = await this.attempt(key, this.entries.get(key)!);
      clearTimeout(slow);
      onState(obstacle ?? "saving");
      if (obstacle) await pause(RETRY_MS);
    }
    this.sending = false;
    onState(this.held.size ? "held" : "saved");
  }

  private async attempt(key: string, entry: Entry): Promise<"offline" | "signedOut" | null> {
    const { send, holdsOn, onSaved, onRefused, onHeld } = this.options;
    let reply;
    try {
      reply = await send(entry);
    } catch (error) {
      if (!(error instanceof ApiError) || isTransient(error)) return "offline";
      if (error.status === 401 || error.status === 403) return "signedOut";
      if (holdsOn?.(error)) {
        this.hold(key);
        onHeld?.(key, entry, error);
      } else {
        this.drop(key);
        onRefused(key, entry, error);
      }
      return null;
    }
    this.drop(key);
    onSaved(key, entry, reply);
    return null;
  }
}
