// A click or a rough box gives an outline. A click on the outline's wrong side corrects it.
import { distance } from "ol/coordinate";
import { boundingExtent, containsCoordinate, extend, type Extent, getBottomRight, getTopLeft } from "ol/extent";
import MapPoint from "ol/geom/Point";
import { fromExtent } from "ol/geom/Polygon";
import { Text } from "ol/style";
import { api } from "../../api";
import { element } from "../../dom";
import { type Outline, type Point, toImage, toShape } from "../../viewer/frame";
import { Gesture, type MapPointerEvent, hitToleranceOf } from "../gesture";
import { Preparation, type PreparationState } from "../preparation";
import { Proposal } from "../proposal";
import { newRegion } from "../region";
import { DASHED, dot, type Mark, Sketch } from "../sketch";
import { pointerDraws } from "./dragged";
import type { Workspace, Tool } from "./tool";

interface Click {
  at: Point;
  inside: boolean;
}

interface Answer extends PreparationState {
  geometry: Outline;
  method: "sam" | "grabcut";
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
  // The view in which this outline began. Zooming in to correct it must not change it.
  let pinned: Extent | undefined;

  const isUnfinished = () => corners.length + clicks.length > 0;
  const inView = () => map.getView().calculateExtent(map.getSize());

  function view(): number[] {
    const extent = pinned ?? inView();
    return [getTopLeft(extent), getBottomRight(extent)].flatMap(toImage);
  }

  function pin(points: Point[]): void {
    if (pinned && points.every((point) => containsCoordinate(pinned!, point))) return;
    pinned = extend(boundingExtent(points), pinned ? extend(inView(), pinned) : inView());
    preparation.check();
  }

  function ask(): Promise<Answer> | undefined {
    if (!isUnfinished()) return;
    const spots = clicks.map(({ at, inside }) => ({ x: toImage(at)[0], y: toImage(at)[1], inside }));
    const box = corners.length ? corners.flatMap(toImage) : null;
    return api<Answer>("POST", section.dataset.url!, { box, clicks: spots, view: view() }).then((answer) => {
      preparation.show(answer);
      if (answer.preparation === "preparing") preparation.check();
      return answer;
    });
  }

  function show(): void {
    const marks = clicks.map(clickMark);
    if (corners.length) marks.push(boxMark(corners));
    if (proposal.answer) marks.push([toShape(proposal.answer.geometry), regions.proposed(label())]);
    sketch.show(...marks);
    element(".outcome", section).textContent = proposal.answer ? section.dataset.found! : "";
    keep.disabled = !isUnfinished();
  }

  const proposal = new Proposal(element(".proposal-status", section), ask, show);
  const preparation = new Preparation(element(".preparation", section), section.dataset.prepareUrl!, view, () => {
    if (isUnfinished() && proposal.answer?.method !== "sam") proposal.refresh();
  });
  map.on("moveend", () => pinned || preparation.check());

  function setBox(box: Point[]): void {
    [corners, clicks, pinned] = [box, [], undefined];
    if (box.length) pin(box);
    else preparation.check();
    proposal.reset();
  }

  function tap(event: MapPointerEvent): void {
    const at = event.coordinate;
    const last = clicks.at(-1)?.at;
    // The second half of a double click would contradict the first.
    if (last && distance(last, at) <= hitToleranceOf(event)) return;
    if (!containsCoordinate(map.getView().getProjection().getExtent(), at)) return;
    pin([at]);
    clicks.push({ at, inside: !(proposal.answer && toShape(proposal.answer.geometry).intersectsCoordinate(at)) });
    show();
    proposal.refresh();
  }

  function takeBack(): boolean {
    if (!isUnfinished()) return false;
    if (clicks.pop() && isUnfinished()) proposal.refresh();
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

  const start = () => preparation.check(0);
  return { interactions: [gesture], start, isUnfinished, cancel: startOver, undo: takeBack, remove: takeBack, relabel: show };
}
