// One image under a heat map, or twice under those of two models, moving as one.
import { bindKeys, element, pageConfig } from "../dom";
import type { Box } from "../viewer/frame";
import { addHeatLayer } from "../viewer/heat";
import { type Ring, showOutlines } from "../viewer/outlines";
import type { ViewerSource } from "../viewer/source";
import { Viewer } from "../viewer/viewer";

const { source, heatUrls, heatBox, outlines } = pageConfig<{
  source: ViewerSource;
  heatUrls: string[];
  heatBox?: Box;
  outlines: Ring[];
}>();
const viewers = [...document.querySelectorAll<HTMLElement>(".viewer")].map((target) => new Viewer(target, source));
const first = viewers[0]!;
viewers.forEach((viewer, place) => {
  viewer.map.setView(first.map.getView());
  addHeatLayer(viewer, heatUrls[place]!, heatBox);
  showOutlines(viewer, outlines);
});

element("#fit").addEventListener("click", () => first.fit());
document.querySelector("#beside")?.addEventListener("change", ({ target }) => (target as HTMLSelectElement).form!.submit());
bindKeys();
