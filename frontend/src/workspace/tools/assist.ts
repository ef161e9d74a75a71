// A rough box gives an outline. A click on the outline's wrong side corrects it.
import { distance } from "ol/coordinate";
import { boundingExtent } from "ol/extent";
import MapPoint from "ol/geom/Point";
import { fromExtent } from "ol/geom/Polygon";
import { Text } from "ol/style";
import { api } from "../../api";
import { element } from "../../dom";
import { type Outline, type Point, toImage, toShape } from "../../viewer/frame";
import { Gesture, type MapPointerEvent, hitToleranceOf } from "../gesture";
import { Proposal } from "../proposal";
import { newRegion } from "../region";
import { DASHED, dot, type Mark, Sketch } from "../sketch";
import { pointerDraws } from "./dragged";
import type { Workspace, Tool } from "./tool";

interface Click {
  at: Point;
  inside: boolean;
}

const boxMark = (corners: Point[]): Mark => [fromExtent(boundingExtent(corners)), DASHED];

function clickMark({ at, inside }: Click): Mark {
  const style = dot(8, inside ? "#7fdc9b" : "#ffd8a8");
  style.setText(new Text({ text: inside ? "+" : "−", font: "700 14px sans-serif", offsetY: 1 }));
  return [new MapPoint(at), style];
}

export function assistTool({ viewer: { map }, store, regions, label }: Workspace): Tool {
  const section = element("#assist");
  const keep = element<HTMLButtonElement>("#assist-keep");
  const [sketch, pen] = [new Sketch(map), new Sketch(map)];
  let corners: Point[] = [];
  let clicks: Click[] = [];

  function ask(): Promise<{ geometry: Outline }> | undefined {
    if (corners.length < 2) return;
    const spots = clicks.map(({ at, inside }) => ({ x: toImage(at)[0], y: toImage(at)[1], inside }));
    return api("POST", section.dataset.url!, { box: corners.flatMap(toImage), clicks: spots });
  }

  function show(): void {
    const marks = clicks.map(clickMark);
    if (corners.length) marks.push(corners.length < 2 ? [new MapPoint(corners[0]!), dot(4)] : boxMark(corners));
    if (proposal.answer) marks.push([toShape(proposal.answer.geometry), regions.proposed(label())]);
    sketch.show(...marks);
    element(".outcome", section).textContent = proposal.answer ? section.dataset.found! : "";
    keep.disabled = corners.length < 2;
  }

  const proposal = new Proposal(element(".proposal-status", section), ask, show);

  function setBox(box: Point[]): void {
    [corners, clicks] = [box, []];
    proposal.reset();
  }

  function tap(event: MapPointerEvent): void {
    const at = event.coordinate;
    const last = clicks.at(-1)?.at ?? corners.at(-1);
    // The second half of a double click would contradict the first.
    if (last && distance(last, at) <= hitToleranceOf(event)) return;
    if (corners.length < 2) return setBox([...corners, at]);
    clicks.push({ at, inside: !(proposal.answer && toShape(proposal.answer.geometry).intersectsCoordinate(at)) });
    show();
    proposal.refresh();
  }

  function takeBack(): boolean {
    if (!corners.length) return false;
    if (clicks.pop()) proposal.refresh();
    else setBox([]);
    return true;
  }

  const gesture = new Gesture(map.getViewport()!, {
    press(start) {
      if (!pointerDraws(start)) return;
      const from = start.coordinate;
      return {
        move: ({ coordinate }) => pen.show(boxMark([from, coordinate])),
        // A click that slips must not replace the box.
        end: (event) => (distance(from, event.coordinate) > hitToleranceOf(event) ? setBox([from, event.coordinate]) : tap(event)),
      };
    },
    tap: (event) => pointerDraws(event) && tap(event),
    hover: ({ coordinate }) => corners.length === 1 && pen.show(boxMark([...corners, coordinate])),
    clear: () => pen.show(),
  });

  function startOver(): void {
    gesture.abort();
    setBox([]);
  }

  keep.onclick = () =>
    proposal.confirm(({ geometry }) => {
      store.edit(newRegion("polygon", geometry, label()));
      startOver();
      map.getTargetElement()!.focus();
    });

  const isUnfinished = () => corners.length > 1;
  return { interactions: [gesture], isUnfinished, cancel: startOver, undo: takeBack, remove: takeBack, relabel: show };
}
