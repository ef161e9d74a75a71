import type Interaction from "ol/interaction/Interaction";
import type { Point } from "../../viewer/frame";
import type { ViewerSource } from "../../viewer/source";
import type { Viewer } from "../../viewer/viewer";
import type { RegionLayer } from "../layer";
import type { Selection } from "../selection";
import type { RegionStore } from "../store";

/** All that a tool needs in order to draw a shape. */
export interface Canvas {
  image: ViewerSource;
  viewer: Viewer;
}

/** Takes a closed line that a tool has drawn on the map. */
export type LineTaker = (line: Point[]) => void;

/** What a tool for regions works with. */
export interface Workspace extends Canvas {
  store: RegionStore;
  selection: Selection;
  regions: RegionLayer;
  userId: number;
  canDraw: boolean;
  label(): number | null;
  cutoutSize(): number;
  /** The server has every change to this image. */
  isSaved(): boolean;
}

/** A tool's interactions are on the map only while it is the chosen one. */
export interface Tool {
  interactions: Interaction[];
  /** Called when the tool is chosen. */
  start?(): void;
  /** Whether `cancel` would drop enough for a region. */
  isUnfinished?(): boolean;
  /** Drop whatever is half done: on Escape, and when another tool is chosen. */
  cancel?(): void;
  /** Takes the place of deleting the selection. */
  remove?(): void;
  relabel?(): void;
  /** Take back a step of what is half done; false leaves Undo to the store. */
  undo?(): boolean;
}
