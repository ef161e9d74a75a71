import { element, showText } from "../dom";
import type { Heat } from "../viewer/heat";

/** As raters/services/reading/shown_calls.py writes it. Where the call is `withheld`, there is nothing else. */
export interface Aid extends Heat {
  withheld: boolean;
  grade: string | null;
  side: string | null;
  score: number | null;
  threshold: number | null;
  probabilities: [string, number][];
  number?: number;
  firstAnswer?: string | null;
}

export const heatOf = (aid?: Aid | null) => (aid?.heatUrls.length ? aid : undefined);

function show(selector: string, values: Record<string, string | number> | false): void {
  element(selector).hidden = !values;
  showText(selector, values || {});
  if (!values) element(selector).textContent = "";
}

/** Fills reading/_aid.html. */
export function showAid({ withheld, grade, side, score, threshold, probabilities, ...aid }: Aid): void {
  element("#aid-withheld").hidden = !withheld;
  show("#aid-call", !withheld && { call: grade ?? side! });
  show("#aid-grade-side", grade !== null && { side: side! });
  show("#aid-score", score !== null && { score, threshold: Number(threshold!.toPrecision(3)) });
  element("#aid-probabilities").hidden = !probabilities.length;
  element("#aid-probabilities tbody").replaceChildren(...probabilities.map(probabilityRow));
  show("#aid-first", Boolean(aid.firstAnswer) && { answer: aid.firstAnswer! });
  element("#heat-controls").hidden = !aid.heatUrls.length;
}

function probabilityRow([grade, value]: [string, number]): HTMLElement {
  const row = document.createElement("tr");
  row.insertCell().textContent = grade;
  row.insertCell().append(Object.assign(document.createElement("progress"), { value, ariaHidden: "true" }));
  row.insertCell().textContent = `${Math.round(100 * value)}%`;
  return row;
}
