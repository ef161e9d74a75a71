import type { Outline } from "../viewer/frame";

export const PARTS = ["tissue", "added", "removed", "outside"] as const;
export type Part = (typeof PARTS)[number];

/** A slide's tissue, as annotations/api/tissue.py describes it. */
export interface TissueState {
  version: number;
  area_px: number | null;
  /** The side of the mask's cells, in image pixels. */
  cell: number | null;
  outlines: Record<Part, Outline | null>;
  corrected: boolean;
  unblinded: boolean;
  limit: { labels: string[]; outdated: boolean } | null;
  flags: string[];
  versions: { version: number; description: string; author: string | null; at: string }[];
}

export interface Stroke {
  action: "add" | "remove";
  geometry: Outline;
}

export type Change =
  | Stroke
  | { action: "limit"; labels: number[] }
  | { action: "unlimit" }
  | { action: "restore"; version: number };
