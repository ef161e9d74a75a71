import PointGeometry from "ol/geom/Point";
import { element } from "../../dom";
import { toImage, toMap } from "../../viewer/frame";
import { type Handle, handleAt, removeCorner } from "../corners";
import { Gesture, type MapPointerEvent, hitToleranceOf } from "../gesture";
import type { Region } from "../region";
import { refuse } from "../apply-outline";
import { dot, Sketch } from "../sketch";
import { pointerDraws } from "./dragged";
import { dragBox, dragCorner, dragSelection } from "./moving";
import type { Workspace, Tool } from "./tool";

const [UNDER_POINTER, PICKED] = [dot(5.5), dot(6.5, "#ffb000")];

/** Click to select; then drag the selection, or one polygon's corner or edge. Any other drag pans. */
export function selectTool(workspace: Workspace): Tool {
  const { viewer: { map }, store, selection, regions, canDraw, label } = workspace;
  const [sketch, pickedMark] = [new Sketch(map), new Sketch(map, 31)];
  const selected = () => selection.ids.map((id) => store.get(id)!);
  const under = (event: MapPointerEvent) => regions.at(event.coordinate, hitToleranceOf(event));
  const isAdding = ({ originalEvent }: MapPointerEvent) => originalEvent.shiftKey || element<HTMLInputElement>("#select-several").checked;

  function handleUnder(event: MapPointerEvent): [Region, Handle] | undefined {
    const region = selection.ids.length === 1 ? selected()[0] : undefined;
    if (!canDraw || region?.kind !== "polygon" || isAdding(event)) return;
    const handle = handleAt(region.geometry, toImage(event.coordinate), hitToleranceOf(event));
    return handle && [region, handle];
  }

  // The corner that Delete would remove. The save of an earlier edit may replace its ring, so it is kept by position.
  let picked: Handle["point"] | undefined;
  function pick(corner?: Handle["point"]): void {
    picked = corner;
    if (corner) pickedMark.show([new PointGeometry(toMap(corner)), PICKED]);
    else pickedMark.show();
  }
  const pickedHandle = () => {
    const handle = picked && handleAt(selected()[0]!.geometry, picked, 0);
    return handle?.isCorner ? handle : undefined;
  };
  selection.onChange(() => pick());
  store.onChange(() => picked && !pickedHandle() && pick());

  const gesture = new Gesture(map.getViewport()!, {
    press(event) {
      if (!pointerDraws(event)) return;
      const grabbed = handleUnder(event);
      if (grabbed) return dragCorner(workspace, sketch, ...grabbed);
      const onSelection = under(event).some((id) => selection.ids.includes(id));
      if (canDraw && onSelection && !event.originalEvent.shiftKey) return dragSelection(workspace, sketch, event.coordinate);
      return isAdding(event) ? dragBox(workspace, sketch, event.pixel) : undefined;
    },
    tap(event) {
      const handle = handleUnder(event)?.[1];
      if (handle?.isCorner) return pick(handle.point);
      const [ids, hits] = [selection.ids, under(event)];
      const [hit] = hits;
      if (!isAdding(event)) {
        // Clicking again reaches the shape underneath.
        const next = ids.length === 1 ? hits[hits.indexOf(ids[0]!) + 1] : undefined;
        selection.set(hit ? [next ?? hit] : []);
      } else if (hit) selection.set(ids.includes(hit) ? ids.filter((id) => id !== hit) : [...ids, hit]);
    },
    hover(event) {
      const handle = handleUnder(event)?.[1];
      if (handle) sketch.show([new PointGeometry(toMap(handle.point)), UNDER_POINTER]);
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
      const [region, handle] = [selected()[0]!, pickedHandle()];
      if (!handle) return store.edit(...selected().map((one) => ({ ...one, deleted: true })));
      const geometry = removeCorner(region.geometry, handle);
      if (geometry) store.edit({ ...region, geometry });
      else refuse("lastCorners");
    },
  };
}
