import Feature from "ol/Feature";
import type Geometry from "ol/geom/Geometry";
import VectorLayer from "ol/layer/Vector";
import type OlMap from "ol/Map";
import VectorSource from "ol/source/Vector";
import { Circle, Fill, Stroke, Style } from "ol/style";

export function dot(radius: number, color = "#fff"): Style {
  const image = new Circle({ radius, fill: new Fill({ color }), stroke: new Stroke({ color: "#000" }) });
  return new Style({ image, zIndex: 2 });
}

/** White on black, to be seen on any tissue. */
export const DASHED = [
  new Style({ stroke: new Stroke({ color: "#000b", width: 3 }) }),
  new Style({ stroke: new Stroke({ color: "#fff", width: 2, lineDash: [6, 6] }) }),
];

export type Mark = [Geometry, Style | Style[]];

/** Passing marks above the regions: a preview, a cursor, handles. */
export class Sketch {
  private readonly source = new VectorSource({ useSpatialIndex: false });

  constructor(map: OlMap, zIndex = 30) {
    map.addLayer(new VectorLayer({ source: this.source, zIndex }));
  }

  /** Replace all marks. */
  show(...marks: Mark[]): void {
    if (!marks.length && this.source.isEmpty()) return;
    this.source.clear(true);
    this.source.addFeatures(
      marks.map(([geometry, style]) => {
        const feature = new Feature(geometry);
        feature.setStyle(style);
        return feature;
      }),
    );
  }
}
