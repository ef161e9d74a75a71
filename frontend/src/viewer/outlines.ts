import Feature from "ol/Feature";
import Polygon from "ol/geom/Polygon";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { type Point, toMap } from "./frame";
import type { Viewer } from "./viewer";

export type Ring = Point[];

const layers = new WeakMap<Viewer, VectorLayer>();

/** White on black, which shows on any tissue. */
export const outlineLayer = (source?: VectorSource): VectorLayer =>
  new VectorLayer({
    source,
    zIndex: 1,
    updateWhileAnimating: true,
    style: [
      { "stroke-color": "#000", "stroke-width": 4 },
      { "stroke-color": "#fff", "stroke-width": 2 },
    ],
  });

/** Draw rings of image pixels. They replace those drawn before. */
export function showOutlines(viewer: Viewer, rings: Ring[]): VectorLayer {
  let layer = layers.get(viewer);
  if (!layer) {
    layer = outlineLayer();
    layers.set(viewer, layer);
    viewer.map.addLayer(layer);
  }
  layer.setSource(new VectorSource({ features: rings.map((ring) => new Feature(new Polygon([ring.map(toMap)]))) }));
  return layer;
}
