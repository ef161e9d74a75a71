import { never, noModifierKeys } from "ol/events/condition";
import type Polygon from "ol/geom/Polygon";
import Draw from "ol/interaction/Draw";
import { element } from "../../dom";
import type { MapPointerEvent } from "../gesture";
import { DASHED, dot } from "../sketch";
import { pointerDraws } from "./dragged";
import type { LineTaker, Tool } from "./tool";

const CURSOR = dot(4);

export function polygonTool(close: LineTaker): Tool {
  const draw = new Draw({
    type: "Polygon",
    snapTolerance: 8,
    condition: (event) => noModifierKeys(event) && pointerDraws(event as MapPointerEvent),
    freehandCondition: never,
    style: (part) => ({ Point: CURSOR, LineString: DASHED })[part.getGeometry()!.getType() as string],
  });
  let open: Polygon | undefined;
  draw.on("drawstart", ({ feature }) => (open = feature.getGeometry() as Polygon));
  draw.on("drawabort", () => (open = undefined));
  draw.on("drawend", ({ feature }) => {
    open = undefined;
    close((feature.getGeometry() as Polygon).getCoordinates()[0]!);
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
