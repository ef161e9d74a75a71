// What a drawn outline does to the regions: it becomes one, adds to one, or is cut out of some.
import { element } from "../dom";
import { type Outline, type Point, toImage, toShape } from "../viewer/frame";
import { enclosed, overlaps, subtract, unite } from "./clipping";
import { notify } from "./notices";
import { newRegion, type Region } from "./region";
import type { Workspace } from "./tools/tool";

export function refuse(reason: "noArea" | "nothingToCut" | "lastCorners"): void {
  notify("refused", { reason: element("#drawing-reasons").dataset[reason]! });
}

/** A colleague's outline is their opinion: a passing stroke changes it only if it was selected. */
function isEditable({ selection, userId }: Workspace, { id, author }: Region): boolean {
  return !author || author === userId || selection.ids.includes(id);
}

const polygons = ({ store }: Workspace, ids: string[]) => ids.map((id) => store.get(id)!).filter(({ kind }) => kind === "polygon");

/** Finish a line drawn on the map: a new polygon, or a hole. */
export function closeLine(workspace: Workspace, line: Point[]): void {
  const outline = enclosed(line.map(toImage), workspace.image);
  if (!outline) refuse("noArea");
  else if (!element<HTMLInputElement>("#cut-hole").checked) workspace.store.edit(newRegion("polygon", outline, workspace.label()));
  else if (!cut(workspace, outline)) refuse("nothingToCut");
}

/** Add to the polygon of the chosen label that the stroke started in, or make a new one. */
export function paint(workspace: Workspace, stroke: Outline, start: Point): void {
  const under = polygons(workspace, workspace.regions.at(start));
  const grown = under.find((region) => region.label === workspace.label() && isEditable(workspace, region));
  if (!grown) workspace.store.edit(newRegion("polygon", stroke, workspace.label()));
  else if (subtract(stroke, grown.geometry)) workspace.store.edit({ ...grown, geometry: unite(grown.geometry, stroke) });
}

/** Take an outline out of the selected polygons or, with none selected, out of the user's own. False if it met none. */
export function cut(workspace: Workspace, outline: Outline): boolean {
  const { ids } = workspace.selection;
  const near = polygons(workspace, workspace.regions.near(toShape(outline).getExtent()));
  const overlapped = near.filter(({ geometry }) => overlaps(geometry, outline));
  const open = overlapped.filter((region) => (ids.length ? ids.includes(region.id) : isEditable(workspace, region)));
  if (overlapped.length && !open.length) refuse("nothingToCut");
  workspace.store.edit(
    ...open.map((region) => {
      const geometry = subtract(region.geometry, outline);
      return geometry ? { ...region, geometry } : { ...region, deleted: true };
    }),
  );
  return overlapped.length > 0;
}
