import type { Outline, Point } from "../viewer/frame";

/** The square centred on a point, on whole pixels, pushed inside the image. */
export function squareAt([x, y]: Point, size: number, image: { width: number; height: number }): Outline {
  const left = Math.min(Math.max(Math.round(x! - size / 2), 0), image.width - size);
  const top = Math.min(Math.max(Math.round(y! - size / 2), 0), image.height - size);
  const [right, bottom] = [left + size, top + size];
  return { type: "Polygon", coordinates: [[[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]] };
}
