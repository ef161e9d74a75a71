// One user's changes to regions on their way to the server, and what a conflict or a refusal does to them.
import type { ApiError } from "../api";
import { Outbox, type SaveState } from "../outbox";
import type { Region } from "./region";

/** How review stood on an image when a page showed it. Only the server looks inside. */
export interface Seen {
  at: string;
  tasks: Record<string, string>;
}

/** The server's answer to a change that review has overtaken. `seen` is how it stands now. */
export interface Question {
  detail: string;
  image: number;
  seen: Seen;
}

/** For a change that was stored without it: any answer of a reviewer is news. */
export const NOTHING_SEEN: Seen = { at: "1970-01-01T00:00:00Z", tasks: {} };

export interface Change {
  id: string;
  /** The regions URL of the change's image. */
  url: string;
  /** The region as it should become; its version is the one that the change was made from. */
  region: Region;
  /** Changes made in one page build on each other, and stand or fall together. */
  page: string;
  order: number;
  seen?: Seen;
}

export interface ChangeEvents {
  state(state: SaveState): void;
  saved(change: Change, region: Region): void;
  refused(change: Change, reason: string): void;
  /** The image is closed to this user for now. The change stays in the browser, and the next page tries again. */
  held(change: Change, reason: string): void;
  /** The work was submitted, returned or approved meanwhile. The change waits until its author decides. */
  overtaken(change: Change, question: Question): void;
  /** Someone else changed the region first. Ours goes on as `copy`, unless it was a deletion. */
  conflict(change: Change, theirs: Region, copy: Region | null): void;
}

export class UnsentChanges {
  readonly outbox: Outbox<Change, Region>;
  /** What this page shows of review. */
  seen = NOTHING_SEEN;
  private readonly page = crypto.randomUUID();
  private order = Date.now();

  constructor(
    storage: Storage,
    userId: number,
    send: (change: Change) => Promise<Region>,
    private readonly events: ChangeEvents,
  ) {
    this.outbox = new Outbox({
      storage,
      prefix: `oralsite.draft.${userId}.`,
      order: (change) => change.order,
      send,
      holdsOn: ({ status }) => [404, 412, 423].includes(status),
      onState: events.state,
      onSaved: (_, change, region) => events.saved(change, region),
      onHeld: (_, change, error) => this.holdRegion(change, error),
      onRefused: (_, change, { status, body, message }) =>
        status === 409 ? this.fork(change, body as Region) : this.skip(change, message),
    });
  }

  add(url: string, region: Region, id: string = crypto.randomUUID(), seen = this.seen): void {
    const change = { id, url, region, page: this.page, order: this.order++, seen };
    if (this.heldOn(url).some((earlier) => earlier.region.id === region.id)) this.outbox.hold(id);
    this.outbox.put(id, change);
  }

  heldOn(url: string): Change[] {
    return this.outbox.waiting.filter((change) => change.url === url && this.outbox.isHeld(change.id));
  }

  /** Their author now knows how review stands on this page's image, and wants its held changes saved. */
  insist(url: string, seen: Seen): void {
    this.seen = seen;
    for (const change of this.heldOn(url)) this.outbox.release(change.id, { ...change, seen });
  }

  private fork(change: Change, theirs: Region): void {
    const later = this.chainOf(change);
    const last = later.at(-1) ?? change;
    // Named after the change, so that two tabs sending one draft make one copy.
    const copy = last.region.deleted ? null : { ...last.region, id: last.id, version: 0 };
    for (const { id } of later) this.outbox.drop(id);
    if (copy) this.add(change.url, copy, last.id, change.seen ?? NOTHING_SEEN);
    this.events.conflict(change, theirs, copy);
  }

  private holdRegion(change: Change, { status, body, message }: ApiError): void {
    for (const { id, region } of this.outbox.waiting) if (region.id === change.region.id) this.outbox.hold(id);
    if (status === 412) this.events.overtaken(change, body as Question);
    else this.events.held(change, message);
  }

  private skip(change: Change, reason: string): void {
    for (const later of this.chainOf(change)) {
      this.outbox.put(later.id, { ...later, region: { ...later.region, version: later.region.version - 1 } });
    }
    this.events.refused(change, reason);
  }

  /** The waiting changes that the same page made to the same region. */
  private chainOf({ region, page }: Change): Change[] {
    return this.outbox.waiting.filter((other) => other.region.id === region.id && other.page === page);
  }
}
