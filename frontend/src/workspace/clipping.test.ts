import { expect, test } from "vitest";
import { type Outline, partsOf, toShape } from "../viewer/frame";
import { enclosed, subtract, swept, unite } from "./clipping";

const image = { width: 100, height: 100 };
const area = (outline: Outline | null) => (outline ? toShape(outline).getArea() : 0);
const square = (from: number, to: number) => enclosed([[from, from], [to, from], [to, to], [from, to]], image)!;

test("a bow tie keeps both halves, and nothing outside the image", () => {
  expect(area(enclosed([[0, 0], [20, 20], [20, 0], [0, 20]], image))).toBe(200);
  expect(area(square(90, 130))).toBe(100);
  expect(square(110, 130)).toBeNull();
});

test("an island in a hole is a part of its own", () => {
  const target = unite(subtract(square(0, 50), square(10, 40))!, square(20, 30));
  expect(partsOf(target).map((rings) => rings.length)).toEqual([2, 1]);
  expect(area(target)).toBe(2500 - 900 + 100);
});

test("a dab of the brush is a disc", () => {
  expect(area(swept([[50, 50]], 20, image)) / (Math.PI * 400)).toBeCloseTo(1, 1);
});

test("a union is one outline plus what the other adds to it", () => {
  let seed = 1;
  const random = () => ((seed = (seed * 48271) % 2147483647) / 2147483647) * 140 - 20;
  const scribble = () => Array.from({ length: 8 }, () => [random(), random()]);
  for (let round = 0; round < 200; round++) {
    const [a, b] = [enclosed(scribble(), image)!, swept(scribble(), 4, image)!];
    expect(Math.abs(area(unite(a, b)) - area(a) - area(subtract(b, a)))).toBeLessThan(3);
  }
});
