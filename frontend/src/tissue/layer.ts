import Feature from "ol/Feature";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Fill, Stroke as Line, Style } from "ol/style";
import { fromParts, partsOf, type Point, type Shape, toShape } from "../viewer/frame";
import type { Viewer } from "../viewer/viewer";
import { type Part, PARTS, type Stroke, type TissueState } from "./state";

// The legend in tissue.css has the same. Green is the colour that H&E lacks.
export const COLOURS: Record<Part, string> = { tissue: "#00b371", added: "#1f8fff", removed: "#ff8a00", outside: "#55555c" };

function styleOf(part: Part, opacity: string, lineDash?: number[]): Style {
  const colour = COLOURS[part];
  const stroke = new Line({ color: colour, width: part === "tissue" ? 2 : 1.5, lineDash });
  return new Style({ stroke, fill: new Fill({ color: colour + opacity }), zIndex: part === "tissue" ? 1 : 0 });
}

const STYLES: Record<Part, Style> = {
  tissue: styleOf("tissue", "24"),
  added: styleOf("added", "55"),
  removed: styleOf("removed", "55", [6, 5]),
  outside: styleOf("outside", "77", [2, 4]),
};

/** Draws a slide's tissue as outlines, which stay sharp at any zoom. */
export class TissueLayer {
  private readonly source = new VectorSource<Feature<Shape>>();
  readonly layer = new VectorLayer({
    source: this.source,
    className: "tissue-layer",
    updateWhileAnimating: true,
    updateWhileInteracting: true,
    style: (feature) => STYLES[feature.get("part") as Part],
  });

  constructor(viewer: Viewer) {
    viewer.map.addLayer(this.layer);
  }

  show({ outlines }: TissueState, unsaved: Stroke[]): void {
    const pieces = PARTS.flatMap((part) => {
      const outline = outlines[part];
      return (outline ? partsOf(outline) : []).map((rings) => new Feature({ part, geometry: toShape(fromParts([rings])) }));
    });
    const strokes = unsaved.map(
      ({ action, geometry }) => new Feature({ part: action === "add" ? "added" : "removed", geometry: toShape(geometry) }),
    );
    this.source.clear(true);
    this.source.addFeatures([...pieces, ...strokes] as Feature<Shape>[]);
  }

  /** The piece of this part that lies under a point of the map. */
  pieceAt(point: Point, part: Part): Shape | undefined {
    return this.source.getFeaturesAtCoordinate(point).find((one) => one.get("part") === part)?.getGeometry();
  }
}
