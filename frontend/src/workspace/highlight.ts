// The selection is drawn above the regions, so that selecting never redraws them all.
import { containsCoordinate } from "ol/extent";
import MultiPoint from "ol/geom/MultiPoint";
import { batched } from "../dom";
import { partsOf, toMap } from "../viewer/frame";
import { dot, type Mark, Sketch } from "./sketch";
import type { Workspace } from "./tools/tool";

// More handles than this on screen would hide the outline. Zooming in brings them back.
const MOST_HANDLES = 300;
const HANDLE = dot(3.5);

export function connectHighlight({ viewer: { map }, store, selection, regions, canDraw }: Workspace): void {
  const sketch = new Sketch(map, 5);

  const draw = batched(() => {
    const shown = selection.ids.filter((id) => regions.isShown(id));
    // What is deleted or hidden must not be changed unseen.
    if (shown.length < selection.ids.length) return selection.set(shown);
    const marks = shown.map((id): Mark => [regions.shape(id), regions.style(store.get(id)!.label, true)]);
    const only = shown.length === 1 ? store.get(shown[0]!) : undefined;
    if (canDraw && only?.kind === "polygon") {
      const screen = map.getView().calculateExtent();
      const corners = partsOf(only.geometry).flat(2).map(toMap).filter((corner) => containsCoordinate(screen, corner));
      if (corners.length <= MOST_HANDLES) marks.push([new MultiPoint(corners), HANDLE]);
    }
    sketch.show(...marks);
  });
  selection.onChange(draw);
  regions.layer.on(["change", "change:visible"], draw);
  map.on("moveend", () => selection.ids.length === 1 && draw());
}
