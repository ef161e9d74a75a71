import type { Outline } from "../viewer/frame";

export interface Region {
  id: string;
  kind: "polygon" | "cutout";
  geometry: Outline;
  label: number | null;
  deleted: boolean;
  /** Who drew it. Absent until the server has it. */
  author?: number | null;
  /** Counts changes that are still on their way; 0 before the first. */
  version: number;
}

export interface Label {
  id: number;
  name: string;
  colour: string;
}

export function newRegion(kind: Region["kind"], geometry: Outline, label: number | null): Region {
  return { id: crypto.randomUUID(), kind, geometry, label, deleted: false, version: 0 };
}
