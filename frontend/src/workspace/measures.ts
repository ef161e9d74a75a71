import LineString from "ol/geom/LineString";
import { batched, element, showText } from "../dom";
import { partsOf } from "../viewer/frame";
import { areaText, lengthText } from "../viewer/units";
import type { Workspace } from "./tools/tool";

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Keep the panel's counts, and the selection's area and perimeter, up to date. */
export function connectMeasures({ image: { micronsPerPixel }, store, selection, regions }: Workspace): void {
  const show = batched(() => {
    const { present } = store;
    const cutouts = present.filter(({ kind }) => kind === "cutout").length;
    showText("#counts", { cutouts, polygons: present.length - cutouts });

    const ids = selection.ids.filter((id) => regions.isShown(id));
    const rings = ids.flatMap((id) => partsOf(store.get(id)!.geometry).flat());
    element("#measures").hidden = !ids.length;
    element("#selected-count").textContent = String(ids.length);
    element("#selected-area").textContent = areaText(sum(ids.map((id) => regions.shape(id).getArea())), micronsPerPixel);
    const perimeter = sum(rings.map((ring) => new LineString(ring).getLength()));
    element("#selected-perimeter").textContent = lengthText(perimeter, micronsPerPixel);
  });
  store.onChange(show);
  selection.onChange(show);
  show();
}
