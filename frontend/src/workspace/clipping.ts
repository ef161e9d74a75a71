// Adding and subtracting outlines, in image pixels. Null is an outline with nothing left.
import { Clipper, ClipType, EndType, FillRule, JoinType, type Paths64, type PolyPath64, PolyTree64 } from "clipper2-ts";
import { fromParts, type Outline, partsOf, type Point } from "../viewer/frame";

type Size = { width: number; height: number };

// Clipper works on whole numbers, and regions are stored to a hundredth of a pixel.
const SCALE = 100;

const toPath = (points: Point[]) => points.map(([x, y]) => ({ x: Math.round(x! * SCALE), y: Math.round(y! * SCALE) }));
const toPaths = (outline: Outline) => partsOf(outline).flat().map(toPath);
const children = (node: PolyPath64) => Array.from({ length: node.count }, (_, index) => node.child(index));
const toRing = ({ poly }: PolyPath64) => [...poly!, poly![0]!].map(({ x, y }) => [x / SCALE, y / SCALE]);

function partsUnder(node: PolyPath64): Point[][][] {
  return children(node).flatMap((outer) => [[outer, ...children(outer)].map(toRing), ...children(outer).flatMap(partsUnder)]);
}

function clip(operation: ClipType, subject: Paths64, other: Paths64, rule = FillRule.EvenOdd): Outline | null {
  const tree = new PolyTree64();
  Clipper.booleanOpWithPolyTree(operation, subject, other, tree, rule);
  return tree.count ? fromParts(partsUnder(tree)) : null;
}

function inside({ width, height }: Size, paths: Paths64): Outline | null {
  const frame = toPath([[0, 0], [width, 0], [width, height], [0, height]]);
  return clip(ClipType.Intersection, paths, [frame], FillRule.NonZero);
}

/** All of the image that a line runs around, however it crosses itself. */
export const enclosed = (line: Point[], image: Size) => inside(image, [toPath(line)]);

/** All of the image that a round brush covers along a line. */
export function swept(line: Point[], radius: number, image: Size): Outline | null {
  const reach = radius * SCALE;
  const paths = Clipper.inflatePaths([toPath(line)], reach, JoinType.Round, EndType.Round, 2, reach / 100);
  return inside(image, paths);
}

export const unite = (a: Outline, b: Outline) => clip(ClipType.Union, toPaths(a), toPaths(b))!;
export const subtract = (a: Outline, b: Outline) => clip(ClipType.Difference, toPaths(a), toPaths(b));
export const overlaps = (a: Outline, b: Outline) => clip(ClipType.Intersection, toPaths(a), toPaths(b)) !== null;
