// Hiding regions, by label, by selection or all at once. It lasts as long as the page.
import { element, showText } from "../dom";
import type { Workspace } from "./tools/tool";

export function connectVisibility({ store, selection, regions, label }: Workspace): void {
  const { layer, hiddenIds, hiddenLabels } = regions;
  const rows = [...document.querySelectorAll<HTMLElement>(".label-row")];
  const labelOf = (row: HTMLElement) => Number(row.dataset.label) || null;

  function change(apply: () => void): void {
    apply();
    layer.changed();
    for (const row of rows) element("button", row).ariaPressed = String(hiddenLabels.has(labelOf(row)));
    element("#hide-all").ariaPressed = String(!layer.getVisible());
    const count = store.present.filter(({ id }) => !regions.isShown(id)).length;
    element("#show-hidden").hidden = !count && !hiddenLabels.size;
    showText("#show-hidden span", { count });
  }
  const toggle = (id: number | null) => change(() => hiddenLabels.delete(id) || hiddenLabels.add(id));

  for (const row of rows) element("button", row).onclick = () => toggle(labelOf(row));
  document.querySelector("#hide-label")?.addEventListener("click", () => toggle(label()));
  element("#hide-all").onclick = () => change(() => layer.setVisible(!layer.getVisible()));
  element("#hide-selected").onclick = () => change(() => selection.ids.forEach((id) => hiddenIds.add(id)));
  element("#show-hidden").onclick = () =>
    change(() => {
      hiddenIds.clear();
      hiddenLabels.clear();
      layer.setVisible(true);
    });
  selection.onChange(() => (element("#hide-selected").hidden = !selection.ids.length));

  // A shape that vanished as it was drawn would look lost.
  store.onChange((region) => {
    if (region.author !== undefined || region.version !== 1 || region.deleted || regions.isShown(region.id)) return;
    change(() => {
      hiddenLabels.delete(region.label);
      layer.setVisible(true);
    });
  });
}
