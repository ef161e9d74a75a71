import type { Outbox } from "../outbox";
import { waitUntil } from "../waiting";

const TIMEOUT_MS = 1500;

/** Give changes a moment to arrive before following a link. Any that do not are sent by the next image's page. */
export function guardLeaving<Entry, Reply>(outbox: Outbox<Entry, Reply>): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || !outbox.isSending || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await waitUntil(TIMEOUT_MS, () => !outbox.isSending);
    location.assign(link.href);
  });
  window.addEventListener("beforeunload", (event) => outbox.atRisk && event.preventDefault());
}
