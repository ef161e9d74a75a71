import { expect, test } from "vitest";
import { boxToExtent, toMap, toOutline, toShape, type Outline } from "./frame";

test("a point lower in the image is lower on the map", () => {
  expect(toMap([3, 40])).toEqual([3, -40]);
  expect(boxToExtent({ x: 10, y: 20, width: 30, height: 5 })).toEqual([10, -25, 40, -20]);
});

test("an outline with a hole survives the round trip", () => {
  const outer = [[0, 0], [9, 0], [9, 9.25], [0, 0]];
  const hole = [[5, 1], [8, 1], [8, 4], [5, 1]];
  const outlines: Outline[] = [
    { type: "Polygon", coordinates: [outer, hole] },
    { type: "MultiPolygon", coordinates: [[outer], [hole]] },
  ];
  for (const outline of outlines) expect(toOutline(toShape(outline))).toEqual(outline);
});
