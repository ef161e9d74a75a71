// Asks what to do with changes that review has overtaken. The answer is given on their image, where they show.
import { element } from "../dom";
import { waitUntil } from "../waiting";
import type { Change, Question, UnsentChanges } from "./changes";

const TIMEOUT_MS = 5000;

/** `url` is the regions URL of this page's image. */
export function askAbout(change: Change, question: Question, unsent: UnsentChanges, url: string): void {
  const box = element("#overtaken");
  const [here, elsewhere] = [element(".here", box), element(".elsewhere", box)];
  if (change.url !== url && !here.hidden) return;
  box.hidden = false;
  here.hidden = change.url !== url;
  elsewhere.hidden = change.url === url;
  element(".reason", box).textContent = question.detail;

  const link = element<HTMLAnchorElement>("a", box);
  link.href = link.dataset.first!.replace(/\d+(?=\/$)/, String(question.image));
  element(".later", box).onclick = () => (box.hidden = true);
  element(".save", box).onclick = async () => {
    box.hidden = here.hidden = true;
    unsent.insist(url, question.seen);
    // The side panel still shows review as it was.
    if (await waitUntil(TIMEOUT_MS, () => !unsent.outbox.isSending)) location.reload();
  };
  element(".discard", box).onclick = () => {
    for (const { id } of unsent.heldOn(url)) unsent.outbox.drop(id);
    location.reload();
  };
}
