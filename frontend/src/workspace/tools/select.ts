import PointGeometry from "ol/geom/Point";
import { element } from "../../dom";
import { toImage, toMap } from "../../viewer/frame";
import { type Grip, gripAt, removeCorner } from "../corners";
import { Gesture, type Pointing, reachOf } from "../gesture";
import type { Region } from "../region";
import { refuse } from "../shaping";
import { dot, Sketch } from "../sketch";
import { draws } from "./dragged";
import { dragBox, dragCorner, dragSelection } from "./moving";
import type { Bench, Tool } from "./tool";

const [UNDER_POINTER, PICKED] = [dot(5.5), dot(6.5, "#ffb000")];

/** Click to select; then drag the selection, or one polygon's corner or edge. Any other drag pans. */
export function selectTool(bench: Bench): Tool {
  const { viewer: { map }, store, selection, regions, canDraw, label } = bench;
  const [sketch, pickedMark] = [new Sketch(map), new Sketch(map, 31)];
  const selected = () => selection.ids.map((id) => store.get(id)!);
  const under = (event: Pointing) => regions.at(event.coordinate, reachOf(event));
  const isAdding = ({ originalEvent }: Pointing) => originalEvent.shiftKey || element<HTMLInputElement>("#select-several").checked;

  function gripUnder(event: Pointing): [Region, Grip] | undefined {
    const region = selection.ids.length === 1 ? selected()[0] : undefined;
    if (!canDraw || region?.kind !== "polygon" || isAdding(event)) return;
    const grip = gripAt(region.geometry, toImage(event.coordinate), reachOf(event));
    return grip && [region, grip];
  }

  // The corner that Delete would remove. The save of an earlier edit may replace its ring, so it is kept by position.
  let picked: Grip["point"] | undefined;
  function pick(corner?: Grip["point"]): void {
    picked = corner;
    if (corner) pickedMark.show([new PointGeometry(toMap(corner)), PICKED]);
    else pickedMark.show();
  }
  const pickedGrip = () => {
    const grip = picked && gripAt(selected()[0]!.geometry, picked, 0);
    return grip?.isCorner ? grip : undefined;
  };
  selection.onChange(() => pick());
  store.onChange(() => picked && !pickedGrip() && pick());

  const gesture = new Gesture(map.getViewport()!, {
    press(event) {
      if (!draws(event)) return;
      const gripped = gripUnder(event);
      if (gripped) return dragCorner(bench, sketch, ...gripped);
      const onSelection = under(event).some((id) => selection.ids.includes(id));
      if (canDraw && onSelection && !event.originalEvent.shiftKey) return dragSelection(bench, sketch, event.coordinate);
      return isAdding(event) ? dragBox(bench, sketch, event.pixel) : undefined;
    },
    tap(event) {
      const grip = gripUnder(event)?.[1];
      if (grip?.isCorner) return pick(grip.point);
      const [ids, hits] = [selection.ids, under(event)];
      const [hit] = hits;
      if (!isAdding(event)) {
        // Clicking again reaches the shape underneath.
        const next = ids.length === 1 ? hits[hits.indexOf(ids[0]!) + 1] : undefined;
        selection.set(hit ? [next ?? hit] : []);
      } else if (hit) selection.set(ids.includes(hit) ? ids.filter((id) => id !== hit) : [...ids, hit]);
    },
    hover(event) {
      const grip = gripUnder(event)?.[1];
      if (grip) sketch.show([new PointGeometry(toMap(grip.point)), UNDER_POINTER]);
      else sketch.show();
    },
    clear: () => sketch.show(),
  });
  element("#select-all").onclick = () => selection.set(regions.near([-Infinity, -Infinity, Infinity, Infinity]));

  return {
    interactions: [gesture],
    cancel() {
      gesture.abort();
      pick();
    },
    relabel: () => store.edit(...selected().filter((one) => one.label !== label()).map((one) => ({ ...one, label: label() }))),
    remove() {
      const [region, grip] = [selected()[0]!, pickedGrip()];
      if (!grip) return store.edit(...selected().map((one) => ({ ...one, deleted: true })));
      const geometry = removeCorner(region.geometry, grip);
      if (geometry) store.edit({ ...region, geometry });
      else refuse("lastCorners");
    },
  };
}
