import { waitUntil } from "../waiting";

const TIMEOUT_MS = 1500;

/** Give changes a moment to arrive before following a link. The browser asks before leaving any that would be lost. */
export function guardLeaving(outbox: { isSending: boolean; atRisk: boolean }): void {
  document.addEventListener("click", async (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || !outbox.isSending || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await waitUntil(TIMEOUT_MS, () => !outbox.isSending);
    location.assign(link.href);
  });
  window.addEventListener("beforeunload", (event) => outbox.atRisk && event.preventDefault());
}
