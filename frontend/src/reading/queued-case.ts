import { element, showText } from "../dom";
import { type Aid, showAid } from "./aid";
import type { Picture } from "./case-viewer";
import type { Draft } from "./form";

/** As raters/services/reading/queue.py writes it. */
export interface QueuedCase {
  id: string;
  alias: string;
  round: string;
  number: number;
  total: number;
  pictures: Picture[];
  clinical: [string, string][];
  draft?: Draft | null;
  awaitsReply?: boolean;
  aid?: Aid | null;
}

export const keyOf = ({ id, aid }: QueuedCase) => `${id}.${aid ? "aided" : "unaided"}`;

export function showCaseDetails({ alias, round, number, total, clinical, aid }: QueuedCase): void {
  showText("#alias", { alias });
  showText("#count", { round, number, total });
  const cell = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  element("#clinical").replaceChildren(...clinical.flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
  document.querySelector("#aid")?.toggleAttribute("hidden", !aid);
  if (aid) showAid(aid);
  element(".stage-panel").scrollTo(0, 0);
}
