import { expect, test } from "vitest";
import { TileValues } from "./tile-values";

const tiles = new TileValues({
  colours: [-12, 4],
  weak_below: 2,
  grid: { x: -10, y: 0, size: 100, rows: 3, columns: 5 },
  runs: [
    [0, 3, [1.9, -1]],
    [1, 0, [2.5, 4.1]],
    [2, 4, [3]],
  ],
});

test("a point finds its own tile, and nothing off tissue or past the grid", () => {
  expect(tiles.of(...tiles.under([89, 100]))).toBe(2.5);
  expect(tiles.of(...tiles.under([90, 199]))).toBeCloseTo(4.1);
  expect(tiles.of(...tiles.under([90, 99]))).toBeNaN();
  expect(tiles.of(0, 5)).toBeNaN();
});

test("peaks leave out slopes and weak tiles", () => {
  expect(tiles.peaks()).toEqual([
    [2, 4, 3],
    [1, 1, 4.1],
  ]);
});
