import { element } from "../dom";
import type { Tool } from "./tools/tool";

/** Ask before another tool, a link or a submission drops a shape that is not a region yet. */
export function guardUnfinished(tool: () => Tool): void {
  function ask(event: Event): void {
    if (!(event.target as Element).closest("[data-tool], [data-post], #checking button, a") || !tool().isUnfinished?.()) return;
    if (confirm(element("#notice").dataset.unfinished)) return tool().cancel?.();
    event.preventDefault();
    event.stopPropagation();
    element("#viewer").focus();
  }
  document.addEventListener("click", ask, { capture: true });
  window.addEventListener("beforeunload", (event) => tool().isUnfinished?.() && event.preventDefault());
}
