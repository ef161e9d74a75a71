// Checking an outliner's proposal: it is shown in broken lines until it is accepted, or taken to be corrected.
import LineString from "ol/geom/LineString";
import { Stroke, Style } from "ol/style";
import { api } from "../api";
import { element, isTyping } from "../dom";
import { whenSaved } from "../review/requests";
import { type Outline, type Point, toMap, toShape } from "../viewer/frame";
import type { Region } from "./region";
import { type Mark, Sketch } from "./sketch";
import type { Workspace } from "./tools/tool";

interface Proposed {
  shapes: { label: number | null; geometry: Outline }[];
  borders: Point[][];
}

const BORDER = [
  new Style({ stroke: new Stroke({ color: "#000b", width: 6 }), zIndex: 2 }),
  new Style({ stroke: new Stroke({ color: "#fff", width: 3 }), zIndex: 3 }),
];

export function connectChecking(workspace: Workspace, regionsUrl: string): void {
  const panel = document.querySelector<HTMLElement>("#checking");
  if (!panel) return;
  const { viewer, regions, store } = workspace;
  const { shapes, borders } = JSON.parse(element("#proposed").textContent) as Proposed;
  const sketch = new Sketch(viewer.map, 5);
  let marks: Mark[] = [
    ...shapes.map(({ label, geometry }): Mark => [toShape(geometry), regions.proposed(label)]),
    ...borders.map((line): Mark => [new LineString(line.map(toMap)), BORDER]),
  ];
  const draw = () => sketch.show(...(regions.layer.getVisible() ? marks : []));
  regions.layer.on("change:visible", draw);
  draw();
  // A polygon that is drawn in a correction must have a label to teach.
  document.querySelector<HTMLInputElement>(`input[name=label][value="${panel.dataset.label}"]`)?.click();
  viewer.map.getTargetElement()!.focus();

  /** The page stays as it is, so that the view and the chosen tool do too. */
  async function showCorrecting(): Promise<void> {
    for (const region of (await api<{ regions: Region[] }>("GET", `${regionsUrl}changes/?after=0`)).regions) {
      if (region.version > (store.get(region.id)?.version ?? 0)) store.receive(region);
    }
    marks = [];
    draw();
    for (const part of panel!.querySelectorAll<HTMLElement>("[data-state]")) part.hidden = part.dataset.state !== "correcting";
    viewer.map.getTargetElement()!.focus();
  }

  for (const button of panel.querySelectorAll<HTMLElement>("[data-action]")) {
    const { action, then, question } = button.dataset;
    button.onclick = () =>
      whenSaved(workspace, panel, async () => {
        if (panel.inert || (question && !confirm(question))) return;
        await api("POST", panel.dataset.url!, { action });
        if (!then) return showCorrecting();
        // Or a second press would decide again while the next page loads.
        panel.inert = true;
        location.assign(then);
      });
  }
  // Whoever reaches for a drawing tool means to correct it.
  const correct = panel.querySelector<HTMLElement>("[data-action=correct]");
  for (const tool of document.querySelectorAll("[data-tool]:not([data-tool=select], [data-tool=ruler])")) {
    tool.addEventListener("click", () => correct?.closest("[hidden]") || correct?.click());
  }
  // Going back must not bring a page that shows the state before the decision.
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  // A held key would go on to decide the next proposals, unseen.
  const isHeld = (event: KeyboardEvent) => event.repeat && ["Enter", "n"].includes(event.key) && !isTyping(event);
  document.addEventListener("keydown", (event) => isHeld(event) && event.stopImmediatePropagation(), true);
}
