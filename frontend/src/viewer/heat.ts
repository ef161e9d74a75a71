import ImageLayer from "ol/layer/Image";
import ImageStatic from "ol/source/ImageStatic";
import { element, isTyping } from "../dom";
import { type Box, boxToExtent } from "./frame";
import type { Viewer } from "./viewer";

const removers = new WeakMap<Viewer, () => void>();
let listensForKey = false;

/**
 * Lay the picture at `url` over `box`, or the whole image, and wire experiments/_heat_controls.html.
 * Call it again after `viewer.show`: the new layer replaces the old.
 */
export function addHeatLayer(viewer: Viewer, url: string, box?: Box | null): void {
  removers.get(viewer)?.();
  const projection = viewer.map.getView().getProjection();
  const layer = new ImageLayer({ className: "heat-layer" });
  // Directly above the image, so that outlines stay on top.
  viewer.map.getLayers().insertAt(1, layer);

  // A blue stain would read as blue heat, so the tissue loses its colour under the map.
  let loaded = false;
  const afterRender = () => {
    const tissue = viewer.map.getViewport()?.querySelector<HTMLElement>(".image-layer");
    tissue?.style.setProperty("filter", loaded && layer.getVisible() && layer.getOpacity() > 0 ? "grayscale(1)" : "none");
  };
  viewer.map.on("postrender", afterRender);

  const listening = new AbortController();
  const { signal } = listening;
  removers.set(viewer, () => {
    listening.abort();
    viewer.map.un("postrender", afterRender);
    viewer.map.removeLayer(layer);
  });

  const classes = document.querySelector<HTMLSelectElement>("#heat-class");
  const load = () => {
    const imageExtent = box ? boxToExtent(box) : projection.getExtent();
    const source = new ImageStatic({ url: classes ? `${url}?class=${classes.value}` : url, projection, imageExtent });
    source.on("imageloadend", () => (loaded = true));
    source.on("imageloaderror", () => signal.aborted || showMissing(true));
    layer.setSource(source);
    showMissing(false);
  };
  classes?.addEventListener("change", load, { signal });
  load();

  const shown = element<HTMLInputElement>("#heat-shown");
  const opacity = element<HTMLInputElement>("#heat-opacity");
  const apply = () => {
    layer.setVisible(shown.checked);
    layer.setOpacity(opacity.valueAsNumber);
  };
  shown.addEventListener("change", apply, { signal });
  opacity.addEventListener("input", apply, { signal });
  apply();

  if (!listensForKey) document.addEventListener("keydown", toggleByKey);
  listensForKey = true;
}

export function removeHeatLayer(viewer: Viewer): void {
  removers.get(viewer)?.();
  viewer.map.getViewport()?.querySelector<HTMLElement>(".image-layer")?.style.removeProperty("filter");
}

function toggleByKey(event: KeyboardEvent): void {
  if (event.key.toLowerCase() !== "h" || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  document.querySelector<HTMLElement>("#heat-shown")?.click();
}

function showMissing(missing: boolean): void {
  element("#heat-missing").hidden = !missing;
  element("#heat-present").hidden = missing;
}
