import { expect, test } from "vitest";
import { areaText, lengthText, roundBelow } from "./units";

test("lengths and areas are in pixels until the scale is known", () => {
  expect([lengthText(1500, null), lengthText(1500, 0.25), lengthText(1500, 2)]).toEqual(["1,500 px", "375 µm", "3 mm"]);
  expect([areaText(400, null), areaText(400, 0.5), areaText(1e6, 0.5)]).toEqual(["400 px²", "100 µm²", "0.25 mm²"]);
});

test("a scale bar has a round length", () => {
  expect([0.7, 1, 19, 20, 499, 730].map(roundBelow)).toEqual([0.5, 1, 10, 20, 200, 500]);
});
