// Changes wait here, in the browser's storage, until the server has acknowledged them.
import { ApiError, isTransient } from "../api";
import { pause } from "../waiting";
import type { Region } from "./region";

export interface Change {
  id: string;
  /** The regions URL of the change's image. */
  url: string;
  /** The region as it should become; its version is the one that the change was made from. */
  region: Region;
  /** Changes made in one page build on each other, and stand or fall together. */
  page: string;
  order: number;
}

export type SaveState = "saved" | "saving" | "slow" | "offline" | "signedOut" | "held";

export interface OutboxEvents {
  state(state: SaveState): void;
  saved(change: Change, region: Region): void;
  refused(change: Change, reason: string): void;
  /** The image is closed to this user for now. The change stays in the browser, and the next page tries again. */
  held(change: Change, reason: string): void;
  /** Someone else changed the region first. Ours goes on as `copy`, unless it was a deletion. */
  conflict(change: Change, theirs: Region, copy: Region | null): void;
}

const RETRY_MS = 2000;
const SLOW_MS = 5000;

export class Outbox {
  private readonly page = crypto.randomUUID();
  private readonly changes: Change[];
  private readonly held = new Set<Change>();
  private readonly unkept = new Set<Change>();
  private order = Date.now();
  private sending = false;

  constructor(
    private readonly storage: Storage,
    private readonly prefix: string,
    private readonly send: (change: Change) => Promise<Region>,
    private readonly events: OutboxEvents,
  ) {
    this.changes = Array.from({ length: storage.length }, (_, index) => storage.key(index)!)
      .filter((key) => key.startsWith(prefix))
      .map((key) => JSON.parse(storage.getItem(key)!) as Change)
      .toSorted((a, b) => a.order - b.order);
  }

  get waiting(): readonly Change[] {
    return this.changes;
  }

  /** The browser's storage is full, so closing the page would lose something. */
  get atRisk(): boolean {
    return this.unkept.size > 0;
  }

  get isSending(): boolean {
    return this.sending;
  }

  discardHeld(): void {
    for (const change of this.held) this.drop(change);
  }

  add(url: string, region: Region, id: string = crypto.randomUUID()): void {
    const change = { id, url, region, page: this.page, order: this.order++ };
    if (this.chainOf(change).some((earlier) => this.held.has(earlier))) this.held.add(change);
    this.changes.push(change);
    this.keep(change);
    void this.flush();
  }

  async flush(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    if (this.changes.length) this.events.state("saving");
    for (let change; (change = this.changes.find((one) => !this.held.has(one))); ) {
      const slow = setTimeout(() => this.events.state("slow"), SLOW_MS);
      const obstacle = await this.attempt(change);
      clearTimeout(slow);
      this.events.state(obstacle ?? "saving");
      if (obstacle) await pause(RETRY_MS);
    }
    this.sending = false;
    this.events.state(this.held.size ? "held" : "saved");
  }

  private async attempt(change: Change): Promise<SaveState | null> {
    let region;
    try {
      region = await this.send(change);
    } catch (error) {
      if (!(error instanceof ApiError) || isTransient(error)) return "offline";
      if (error.status === 401 || error.status === 403) return "signedOut";
      if (error.status === 409) this.fork(change, error.body as Region);
      else if (error.status === 404 || error.status === 423) this.hold(change, error.message);
      else this.skip(change, error.message);
      return null;
    }
    this.drop(change);
    this.events.saved(change, region);
    return null;
  }

  private fork(change: Change, theirs: Region): void {
    const chain = this.chainOf(change);
    const last = chain.at(-1)!;
    // Named after the change, so that two tabs sending one draft make one copy.
    const copy = last.region.deleted ? null : { ...last.region, id: last.id, version: 0 };
    for (const link of chain) this.drop(link);
    if (copy) this.add(change.url, copy, last.id);
    this.events.conflict(change, theirs, copy);
  }

  private hold(change: Change, reason: string): void {
    for (const one of this.changes.filter(({ region }) => region.id === change.region.id)) this.held.add(one);
    this.events.held(change, reason);
  }

  private skip(change: Change, reason: string): void {
    this.drop(change);
    for (const later of this.chainOf(change)) {
      later.region = { ...later.region, version: later.region.version - 1 };
      this.keep(later);
    }
    this.events.refused(change, reason);
  }

  private chainOf({ region, page }: Change): Change[] {
    return this.changes.filter((other) => other.region.id === region.id && other.page === page);
  }

  private keep(change: Change): void {
    try {
      this.storage.setItem(this.prefix + change.id, JSON.stringify(change));
    } catch {
      this.unkept.add(change);
    }
  }

  private drop(change: Change): void {
    this.changes.splice(this.changes.indexOf(change), 1);
    this.held.delete(change);
    this.unkept.delete(change);
    this.storage.removeItem(this.prefix + change.id);
  }
}
