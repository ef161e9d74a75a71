// The side panel: the area, the legend, the flags, the limit and the versions.
import { copyOf, element, showText } from "../dom";
import { areaText } from "../viewer/units";
import type { Corrections } from "./corrections";
import { PARTS, type TissueState } from "./state";

const when = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

export function showFacts(state: TissueState, scale: number | null): void {
  element("#tissue-area").textContent = state.area_px === null ? "–" : areaText(state.area_px, scale);
  for (const part of PARTS) element(`[data-part=${part}]`).hidden = part !== "tissue" && !state.outlines[part];
  for (const flag of document.querySelectorAll<HTMLElement>("[data-flag]")) flag.hidden = !state.flags.includes(flag.dataset.flag!);
  element("#unblinded").hidden = !state.unblinded;
  element("#limited").hidden = !state.limit;
  element("#limit-outdated").hidden = !state.limit?.outdated;
  element("#limit-labels").hidden = !state.limit?.labels.length;
  showText("#limit-labels", { labels: state.limit?.labels.join(", ") ?? "" });
}

export function showVersions(corrections: Corrections): void {
  const { state } = corrections;
  element("#versions").hidden = !state.versions.length;
  element("#versions ol").replaceChildren(
    ...state.versions.map(({ version, description, author, at }) => {
      const row = copyOf("#versions template");
      element("strong", row).textContent = description;
      element("small", row).textContent = [author, when.format(new Date(at))].filter(Boolean).join(" · ");
      const button = row.querySelector("button");
      if (button) {
        button.hidden = version === state.version;
        button.onclick = () => corrections.make({ action: "restore", version });
      }
      return row;
    }),
  );
}

export function showEditing({ state, status, canUndo, canRedo }: Corrections): void {
  for (const one of document.querySelectorAll<HTMLElement>("#save-state [data-state]")) one.hidden = one.dataset.state !== status;
  element("#undo").classList.toggle("unavailable", !canUndo);
  element("#redo").classList.toggle("unavailable", !canRedo);
  element<HTMLButtonElement>("#reset").disabled = !state.corrected;
  document.querySelector("#unlimit")?.toggleAttribute("hidden", !state.limit);
}

export function connectButtons(corrections: Corrections): void {
  const chosen = () => [...document.querySelectorAll<HTMLInputElement>("[name=label]:checked")].map(({ value }) => Number(value));
  element("#redo").onclick = () => corrections.make("redo");
  element("#reset").onclick = () => corrections.make({ action: "restore", version: 0 });
  document.querySelector("#limit")?.addEventListener("click", () => corrections.make({ action: "limit", labels: chosen() }));
  document.querySelector("#unlimit")?.addEventListener("click", () => corrections.make({ action: "unlimit" }));
}
