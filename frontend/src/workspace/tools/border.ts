// Trace the basal border, see the row of cutouts that it gives, and place them all at once.
import LineString from "ol/geom/LineString";
import MapPoint from "ol/geom/Point";
import { api } from "../../api";
import { element, fill } from "../../dom";
import { type Outline, type Point, toImage, toShape } from "../../viewer/frame";
import { caption } from "../caption";
import { Gesture } from "../gesture";
import { Proposal } from "../proposal";
import { newRegion } from "../region";
import { connectSettings } from "../settings";
import { DASHED, dot, type Mark, Sketch } from "../sketch";
import { pointerDraws, smoothed } from "./dragged";
import type { Workspace, Tool } from "./tool";

type Side = "left" | "right";

interface Row {
  side: Side;
  cutouts: Outline[];
}

/** A point `distance` to one side of the line's middle. */
function beside(line: LineString, side: Side, distance: number): Point {
  const [[x0, y0], [x, y], [x1, y1]] = [0.47, 0.5, 0.53].map((share) => line.getCoordinateAt(share)) as [Point, Point, Point];
  const heading = Math.atan2(y1! - y0!, x1! - x0!) + (side === "left" ? Math.PI : -Math.PI) / 2;
  return [x! + distance * Math.cos(heading), y! + distance * Math.sin(heading)];
}

export function borderTool({ viewer: { map }, store, regions, label }: Workspace): Tool {
  const section = element("#border");
  const texts = section.dataset;
  const [flip, place] = [element<HTMLButtonElement>("#border-flip"), element<HTMLButtonElement>("#border-place")];
  const [sketch, pen] = [new Sketch(map), new Sketch(map)];
  const settings = connectSettings<"size" | "spacing" | "depth">(section, () => proposal.refresh());
  // Each drag or click continues the line, so that a long border can be panned along.
  const strokes: Point[][] = [];
  let chosenSide: Side | null = null;

  function ask(): Promise<Row> | undefined {
    const line = strokes.flat().map(toImage);
    return line.length > 1 ? api("POST", texts.url!, { line, side: chosenSide, ...settings }) : undefined;
  }

  function show(): void {
    const [points, row] = [strokes.flat(), proposal.answer];
    const line = new LineString(points);
    const marks = (row?.cutouts ?? []).map((cutout): Mark => [toShape(cutout), regions.proposed(label())]);
    if (points.length) marks.push([line, DASHED], [new MapPoint(points.at(-1)!), dot(4)]);
    if (row && points.length) marks.push(caption(texts.epithelium!, beside(line, row.side, settings.size / 2)));
    sketch.show(...marks);
    const count = row?.cutouts.length;
    element(".outcome", section).textContent = row ? fill(count ? texts.count! : texts.none!, { count: count! }) : "";
    flip.disabled = !row;
    place.disabled = points.length < 2 || count === 0;
  }

  const proposal = new Proposal(element(".proposal-status", section), ask, show);

  function extend(stroke: Point[]): void {
    strokes.push(stroke);
    show();
    proposal.refresh();
  }

  function takeBack(): boolean {
    if (!strokes.pop()) return false;
    if (!strokes.length) chosenSide = null;
    proposal.reset();
    return true;
  }

  function startOver(): void {
    strokes.length = 0;
    chosenSide = null;
    gesture.abort();
    proposal.reset();
  }

  const gesture = new Gesture(map.getViewport()!, {
    press(start) {
      if (!pointerDraws(start)) return;
      const path = [start.coordinate];
      return {
        move(event) {
          path.push(event.coordinate);
          pen.show([new LineString([...strokes.flat().slice(-1), ...path]), DASHED]);
        },
        end: (event) => extend(smoothed(path, event)),
      };
    },
    tap: (event) => pointerDraws(event) && extend([event.coordinate]),
    clear: () => pen.show(),
  });

  flip.onclick = () => {
    chosenSide = (chosenSide ?? proposal.answer!.side) === "left" ? "right" : "left";
    proposal.refresh();
    map.getTargetElement()!.focus();
  };
  place.onclick = () =>
    proposal.confirm(({ cutouts }) => {
      if (!cutouts.length) return;
      store.edit(...cutouts.map((cutout) => newRegion("cutout", cutout, label())));
      startOver();
      map.getTargetElement()!.focus();
    });

  const isUnfinished = () => strokes.flat().length > 1;
  return { interactions: [gesture], isUnfinished, cancel: startOver, undo: takeBack, remove: takeBack, relabel: show };
}
