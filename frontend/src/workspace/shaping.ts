// What a drawn outline does to the regions: it becomes one, adds to one, or is cut out of some.
import { element } from "../dom";
import { type Outline, type Point, toImage, toShape } from "../viewer/frame";
import { enclosed, overlaps, subtract, unite } from "./clipping";
import { notify } from "./notices";
import { newRegion, type Region } from "./region";
import type { Bench } from "./tools/tool";

export function refuse(reason: "noArea" | "nothingToCut" | "lastCorners"): void {
  notify("refused", { reason: element("#drawing-reasons").dataset[reason]! });
}

/** A colleague's outline is their opinion: a passing stroke changes it only if it was selected. */
function isOpen({ selection, userId }: Bench, { id, author }: Region): boolean {
  return !author || author === userId || selection.ids.includes(id);
}

const polygons = ({ store }: Bench, ids: string[]) => ids.map((id) => store.get(id)!).filter(({ kind }) => kind === "polygon");

/** Finish a line drawn on the map: a new polygon, or a hole. */
export function closeLine(bench: Bench, line: Point[]): void {
  const outline = enclosed(line.map(toImage), bench.image);
  if (!outline) refuse("noArea");
  else if (!element<HTMLInputElement>("#cut-hole").checked) bench.store.edit(newRegion("polygon", outline, bench.label()));
  else if (!cut(bench, outline)) refuse("nothingToCut");
}

/** Add to the polygon of the chosen label that the stroke started in, or make a new one. */
export function paint(bench: Bench, stroke: Outline, start: Point): void {
  const under = polygons(bench, bench.regions.at(start));
  const grown = under.find((region) => region.label === bench.label() && isOpen(bench, region));
  if (!grown) bench.store.edit(newRegion("polygon", stroke, bench.label()));
  else if (subtract(stroke, grown.geometry)) bench.store.edit({ ...grown, geometry: unite(grown.geometry, stroke) });
}

/** Take an outline out of the selected polygons or, with none selected, out of the user's own. False if it met none. */
export function cut(bench: Bench, outline: Outline): boolean {
  const { ids } = bench.selection;
  const near = polygons(bench, bench.regions.near(toShape(outline).getExtent()));
  const met = near.filter(({ geometry }) => overlaps(geometry, outline));
  const open = met.filter((region) => (ids.length ? ids.includes(region.id) : isOpen(bench, region)));
  if (met.length && !open.length) refuse("nothingToCut");
  bench.store.edit(
    ...open.map((region) => {
      const geometry = subtract(region.geometry, outline);
      return geometry ? { ...region, geometry } : { ...region, deleted: true };
    }),
  );
  return met.length > 0;
}
