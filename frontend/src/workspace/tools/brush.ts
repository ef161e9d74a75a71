// The brush and the eraser. Their size is on the screen, so zooming in makes them finer.
import Circle from "ol/geom/Circle";
import LineString from "ol/geom/LineString";
import { Stroke, Style } from "ol/style";
import { element } from "../../dom";
import { type Outline, type Point, toImage } from "../../viewer/frame";
import { swept } from "../clipping";
import { Gesture } from "../gesture";
import { cut, paint, refuse } from "../apply-outline";
import { DASHED, type Mark, Sketch } from "../sketch";
import { pointerDraws, smoothed } from "./dragged";
import type { Canvas, Workspace, Tool } from "./tool";

export function strokeTool({ viewer: { map }, image }: Canvas, colour: () => string, apply: (stroke: Outline, start: Point) => void): Tool {
  const size = element<HTMLInputElement>("#brush-size");
  const radius = () => (size.valueAsNumber / 2) * map.getView().getResolution()!;
  const sketch = new Sketch(map);
  let cursor: Point | undefined;

  function show(at: Point | undefined, ...trail: Mark[]): void {
    cursor = at;
    sketch.show(...trail, ...(at ? [[new Circle(at, radius()), DASHED] as Mark] : []));
  }
  size.addEventListener("input", () => show(cursor));

  function finish(path: Point[]): void {
    const stroke = swept(path.map(toImage), radius(), image);
    if (stroke) apply(stroke, path[0]!);
    else refuse("noArea");
  }

  const gesture = new Gesture(map.getViewport()!, {
    press(start) {
      if (!pointerDraws(start)) return;
      const path = [start.coordinate];
      const style = new Style({ stroke: new Stroke({ color: colour(), width: size.valueAsNumber }) });
      return {
        move({ coordinate }) {
          path.push(coordinate);
          show(coordinate, [new LineString(path), style]);
        },
        end: (event) => finish(smoothed(path, event)),
      };
    },
    tap: (event) => pointerDraws(event) && finish([event.coordinate]),
    hover: ({ coordinate }) => show(coordinate),
    clear: () => show(undefined),
  });
  return { interactions: [gesture], cancel: () => gesture.abort() };
}

export function brushTool(workspace: Workspace): Tool {
  const colour = () => `${workspace.regions.colour(workspace.label())}77`;
  return strokeTool(workspace, colour, (stroke, start) => paint(workspace, stroke, start));
}

export function eraserTool(workspace: Workspace): Tool {
  return strokeTool(workspace, () => "#fff9", (stroke) => cut(workspace, stroke));
}
