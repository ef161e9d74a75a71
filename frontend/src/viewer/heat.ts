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
 * The promise fails if the map exists and did not arrive.
 */
export function addHeatLayer(viewer: Viewer, url: string, box?: Box | null): Promise<unknown> {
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
  const address = () => (classes ? `${url}?class=${classes.value}` : url);
  const load = () => {
    const asked = address();
    const isWanted = () => !signal.aborted && asked === address();
    showState("present");
    const loading = fetchHeat(asked, signal).then(
      (picture) => isWanted() && lay(picture),
      (error) => isWanted() && Promise.reject(error),
    );
    loading.catch(() => showState("failed"));
    return loading;
  };
  const lay = (picture: Blob | null) => {
    layer.setSource(picture && sourceOf(picture));
    loaded = Boolean(picture);
    if (!picture) showState("missing");
    viewer.map.render();
  };
  const sourceOf = (picture: Blob) => {
    const imageExtent = box ? boxToExtent(box) : projection.getExtent();
    const source = new ImageStatic({ url: URL.createObjectURL(picture), projection, imageExtent });
    signal.addEventListener("abort", () => URL.revokeObjectURL(source.getUrl()));
    return source;
  };
  classes?.addEventListener("change", load, { signal });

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
  return load();
}

/** Null where the model took no sample from the image. */
async function fetchHeat(url: string, signal: AbortSignal): Promise<Blob | null> {
  const response = await fetch(url, { signal, redirect: "error" });
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  const picture = await response.blob();
  (await createImageBitmap(picture)).close();
  return picture;
}

export function removeHeatLayer(viewer: Viewer): void {
  removers.get(viewer)?.();
  viewer.map.getViewport()?.querySelector<HTMLElement>(".image-layer")?.style.removeProperty("filter");
}

function toggleByKey(event: KeyboardEvent): void {
  if (event.key.toLowerCase() !== "h" || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  document.querySelector<HTMLElement>("#heat-shown")?.click();
}

function showState(state: "present" | "missing" | "failed"): void {
  for (const name of ["present", "missing", "failed"]) element(`#heat-${name}`).hidden = name !== state;
}
