// Editing an outline's corners, in image pixels. Every ring ends with its first point.
import { closestOnSegment, distance } from "ol/coordinate";
import { fromParts, type Outline, partsOf, type Point } from "../viewer/frame";

/** A corner, or a point on the edge after corner `index` that would become one. */
export interface Handle {
  ring: Point[];
  index: number;
  point: Point;
  isCorner: boolean;
}

/** The nearest corner within reach or, failing that, the nearest point on an edge. */
export function handleAt(outline: Outline, target: Point, reach: number): Handle | undefined {
  for (const isCorner of [true, false]) {
    let [best, nearest]: [Handle | undefined, number] = [undefined, reach];
    for (const ring of partsOf(outline).flat()) {
      for (let index = 0; index < ring.length - 1; index++) {
        const point = isCorner ? ring[index]! : closestOnSegment(target, [ring[index]!, ring[index + 1]!]);
        const away = distance(point, target);
        if (away <= nearest) [best, nearest] = [{ ring, index, point, isCorner }, away];
      }
    }
    if (best) return best;
  }
}

/** A hole or a part left with two corners goes; null if that was the last part. */
function withCorners(outline: Outline, ring: Point[], corners: Point[]): Outline | null {
  const isRing = (points: Point[]) => points.length > 3;
  const parts = partsOf(outline)
    .map((rings) => rings.map((one) => (one === ring ? [...corners, corners[0]!] : one)))
    .filter(([outer]) => isRing(outer!))
    .map((rings) => rings.filter(isRing));
  return parts.length ? fromParts(parts) : null;
}

export function moveHandle(outline: Outline, { ring, index, isCorner }: Handle, to: Point): Outline {
  const corners = ring.slice(0, -1);
  return withCorners(outline, ring, isCorner ? corners.with(index, to) : corners.toSpliced(index + 1, 0, to))!;
}

export function removeCorner(outline: Outline, { ring, index }: Handle): Outline | null {
  return withCorners(outline, ring, ring.slice(0, -1).toSpliced(index, 1));
}
