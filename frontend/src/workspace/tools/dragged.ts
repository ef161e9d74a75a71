// Shapes that are drawn in one drag.
import { rotate } from "ol/coordinate";
import LineString from "ol/geom/LineString";
import Polygon from "ol/geom/Polygon";
import { element } from "../../dom";
import type { Point } from "../../viewer/frame";
import { Gesture, type MapPointerEvent } from "../gesture";
import { closeLine } from "../apply-outline";
import { DASHED, Sketch } from "../sketch";
import type { Workspace, Tool } from "./tool";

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

function draggedTool(workspace: Workspace, cornersOf: (path: Point[], event: MapPointerEvent) => Point[]): Tool {
  const { map } = workspace.viewer;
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
        end: (event) => closeLine(workspace, cornersOf(path, event)),
      };
    },
    clear: () => sketch.show(),
  });
  return { interactions: [gesture], cancel: () => gesture.abort() };
}

export const freehandTool = (workspace: Workspace): Tool => draggedTool(workspace, smoothed);

/** The rectangle is upright on the screen, however the image is turned. */
export function rectangleTool(workspace: Workspace): Tool {
  return draggedTool(workspace, (path, { map }) => {
    const angle = map.getView().getRotation();
    const [from, to] = [path[0]!, path.at(-1)!].map((point) => rotate([...point], -angle)) as [Point, Point];
    return [from, [to[0]!, from[1]!], to, [from[0]!, to[1]!]].map((corner) => rotate(corner, angle));
  });
}
