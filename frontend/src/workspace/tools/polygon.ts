import { never, noModifierKeys } from "ol/events/condition";
import type Polygon from "ol/geom/Polygon";
import Draw from "ol/interaction/Draw";
import { element } from "../../dom";
import type { Pointing } from "../gesture";
import { closeLine } from "../shaping";
import { DASHED, dot } from "../sketch";
import { draws } from "./dragged";
import type { Bench, Tool } from "./tool";

const CURSOR = dot(4);

export function polygonTool(bench: Bench): Tool {
  const draw = new Draw({
    type: "Polygon",
    snapTolerance: 8,
    condition: (event) => noModifierKeys(event) && draws(event as Pointing),
    freehandCondition: never,
    style: (part) => ({ Point: CURSOR, LineString: DASHED })[part.getGeometry()!.getType() as string],
  });
  let open: Polygon | undefined;
  draw.on("drawstart", ({ feature }) => (open = feature.getGeometry() as Polygon));
  draw.on("drawabort", () => (open = undefined));
  draw.on("drawend", ({ feature }) => {
    open = undefined;
    closeLine(bench, (feature.getGeometry() as Polygon).getCoordinates()[0]!);
  });
  element("#finish").onclick = () => draw.finishDrawing();

  return {
    interactions: [draw],
    // The ring also holds the pointer, and the first corner a second time.
    isUnfinished: () => (open?.getCoordinates()[0]!.length ?? 0) >= 3 + 2,
    cancel: () => draw.abortDrawing(),
    remove: () => draw.removeLastPoint(),
    undo() {
      if (!open) return false;
      draw.removeLastPoint();
      return true;
    },
  };
}
