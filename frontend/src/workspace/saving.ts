// Joins an image's store to the outbox and the server, and tells the user how saving stands.
import { api } from "../api";
import { element } from "../dom";
import type { SaveState } from "../outbox";
import { pause } from "../waiting";
import { type Change, NOTHING_SEEN, type Seen, UnsentChanges } from "./changes";
import { guardLeaving } from "./leaving";
import { notify } from "./notices";
import { askAbout } from "./overtaken";
import type { Region } from "./region";
import { RegionStore } from "./store";

const POLL_MS = 3000;
// A connection can go silent without failing. Asking again is always safe.
const timeout = () => AbortSignal.timeout(60_000);

interface Changes {
  cursor: number;
  regions: Region[];
}

function showState(state: SaveState): void {
  for (const text of element("#save-state").querySelectorAll<HTMLElement>("[data-state]")) {
    text.hidden = text.dataset.state !== state;
  }
}

export async function openStore(url: string, userId: number, review: Seen): Promise<{ store: RegionStore; isSaved(): boolean }> {
  const store = new RegionStore((region) => unsent.add(url, region));
  const isWaiting = (id: string) => outbox.waiting.some((change) => change.region.id === id);
  let cursor = 0;

  function send({ id, url: regions, region, seen = NOTHING_SEEN }: Change): Promise<Region> {
    const { kind, geometry, label, deleted, version } = region;
    const body = { change_id: id, base_version: version, made_by: userId, kind, geometry, label, deleted, seen };
    return api("PUT", `${regions}${region.id}/`, body, timeout());
  }

  async function revert(id: string): Promise<void> {
    const stored = (await api<Region[]>("GET", url)).find((region) => region.id === id);
    if (!isWaiting(id)) store.receive(stored ?? { ...store.get(id)!, deleted: true, version: 0 });
  }

  async function fetchChanges(): Promise<void> {
    const changes = await api<Changes>("GET", `${url}changes/?after=${cursor}`, undefined, timeout());
    // A region with a change on its way is settled by that change's answer: saved, or a conflict.
    const busy = changes.regions.some(({ id }) => isWaiting(id));
    for (const region of changes.regions) {
      if (!isWaiting(region.id) && region.version > (store.get(region.id)?.version ?? 0)) store.receive(region);
    }
    if (!busy) cursor = changes.cursor;
  }

  async function load(): Promise<void> {
    while (!(await fetchChanges().then(() => true, () => false))) {
      notify("unloaded");
      await pause(POLL_MS);
    }
    element("#notice").hidden = true;
  }

  async function followOthers(): Promise<void> {
    // A failed look costs nothing: the next one starts from the same cursor.
    if (!document.hidden && !document.querySelector("#viewer:active")) await fetchChanges().catch(() => {});
    setTimeout(followOthers, POLL_MS);
  }

  const unsent: UnsentChanges = new UnsentChanges(localStorage, userId, send, {
    state: showState,
    saved(change, region) {
      if (change.url !== url || isWaiting(region.id)) return;
      if (region.version === change.region.version + 1) store.show(region);
      else store.receive(region);
    },
    refused(change, reason) {
      notify("refused", { reason });
      if (change.url === url) void revert(change.region.id);
    },
    held: (change, reason) => change.url === url && notify("held", { reason }),
    overtaken: (change, question) => askAbout(change, question, unsent, url),
    conflict(change, theirs, copy) {
      notify(copy ? "conflict" : "kept");
      if (change.url !== url) return;
      store.receive(theirs);
      if (copy) store.show({ ...copy, version: 1 });
    },
  });
  unsent.seen = review;
  const { outbox } = unsent;

  const discard = element("#discard-held");
  discard.onclick = () => {
    if (!confirm(discard.dataset.question)) return;
    outbox.discardHeld();
    location.reload();
  };

  await load();
  for (const { region } of outbox.waiting.filter((change) => change.url === url)) {
    store.show({ ...region, version: region.version + 1 });
  }
  void outbox.flush();
  guardLeaving(outbox);
  setTimeout(followOthers, POLL_MS);
  return { store, isSaved: () => !outbox.waiting.some((change) => change.url === url) };
}
