// Shapes that are drawn in one drag.
import { rotate } from "ol/coordinate";
import LineString from "ol/geom/LineString";
import Polygon from "ol/geom/Polygon";
import { element } from "../../dom";
import type { Point } from "../../viewer/frame";
import { Gesture, type MapPointerEvent } from "../gesture";
import { DASHED, Sketch } from "../sketch";
import type { Canvas, LineTaker, Tool } from "./tool";

/** A finger draws until a pen is used; from then on it pans, so that a resting hand leaves no marks. */
export function pointerDraws({ originalEvent: { pointerType } }: MapPointerEvent): boolean {
  const finger = element<HTMLInputElement>("#finger-draws");
  if (pointerType === "pen") finger.checked = false;
  return pointerType !== "touch" || finger.checked;
}

/** Drop the points that differ from their neighbours' line by less than half a pixel of the screen. */
export function smoothed(path: Point[], { map }: MapPointerEvent): Point[] {
  return (new LineString(path).simplify(map.getView().getResolution()! / 2) as LineString).getCoordinates();
}

function draggedTool(canvas: Canvas, close: LineTaker, cornersOf: (path: Point[], event: MapPointerEvent) => Point[]): Tool {
  const { map } = canvas.viewer;
  const sketch = new Sketch(map);
  const gesture = new Gesture(map.getViewport()!, {
    press(start) {
      if (!pointerDraws(start)) return;
      const path = [start.coordinate];
      return {
        move(event) {
          path.push(event.coordinate);
          sketch.show([new Polygon([[...cornersOf(path, event), start.coordinate]]), DASHED]);
        },
        end: (event) => close(cornersOf(path, event)),
      };
    },
    clear: () => sketch.show(),
  });
  return { interactions: [gesture], cancel: () => gesture.abort() };
}

export const freehandTool = (canvas: Canvas, close: LineTaker): Tool => draggedTool(canvas, close, smoothed);

/** The rectangle is upright on the screen, however the image is turned. */
export function rectangleTool(canvas: Canvas, close: LineTaker): Tool {
  return draggedTool(canvas, close, (path, { map }) => {
    const angle = map.getView().getRotation();
    const [from, to] = [path[0]!, path.at(-1)!].map((point) => rotate([...point], -angle)) as [Point, Point];
    return [from, [to[0]!, from[1]!], to, [from[0]!, to[1]!]].map((corner) => rotate(corner, angle));
  });
}
