import LineString from "ol/geom/LineString";
import MultiPoint from "ol/geom/MultiPoint";
import { element } from "../../dom";
import type { Point } from "../../viewer/frame";
import { lengthText } from "../../viewer/units";
import { caption } from "../caption";
import { Gesture } from "../gesture";
import { DASHED, dot, Sketch } from "../sketch";
import type { Workspace, Tool } from "./tool";

const END = dot(4);

/** Measures between two clicks. The line stays until the next one, and is not saved. */
export function rulerTool({ viewer: { map }, image }: Workspace): Tool {
  const sketch = new Sketch(map);
  const result = element("#ruler-length");
  let start: Point | undefined;

  function measure(from: Point, to: Point): string {
    const line = new LineString([from, to]);
    const length = lengthText(line.getLength(), image.micronsPerPixel);
    sketch.show([line, DASHED], [new MultiPoint([from, to]), END], caption(length, line.getCoordinateAt(0.5), -16));
    return length;
  }

  const gesture = new Gesture(map.getViewport()!, {
    tap({ coordinate }) {
      const length = measure(start ?? coordinate, coordinate);
      result.textContent = start ? length : "";
      start = start ? undefined : coordinate;
    },
    hover: ({ coordinate }) => start && measure(start, coordinate),
  });
  return {
    interactions: [gesture],
    cancel() {
      start = undefined;
      result.textContent = "";
      sketch.show();
    },
  };
}
