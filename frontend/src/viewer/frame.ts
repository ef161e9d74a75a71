// Image pixels run down from the top left; OpenLayers' y axis points up. Only this file flips.
import type { Extent } from "ol/extent";
import MultiPolygon from "ol/geom/MultiPolygon";
import Polygon from "ol/geom/Polygon";

export type Point = number[];
export type Outline =
  | { type: "Polygon"; coordinates: Point[][] }
  | { type: "MultiPolygon"; coordinates: Point[][][] };
export type Shape = Polygon | MultiPolygon;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const hundredths = (value: number) => Math.round(value * 100) / 100 + 0;

export const toMap = ([x, y]: Point): Point => [x!, 0 - y!];
export const toImage = ([x, y]: Point): Point => [hundredths(x!), hundredths(-y!)];
export const boxToExtent = ({ x, y, width, height }: Box): Extent => [x, 0 - y - height, x + width, 0 - y];

const convert = (rings: Point[][], point: (from: Point) => Point) => rings.map((ring) => ring.map(point));

/** Each part's rings: its outside, then its holes. */
export const partsOf = (outline: Outline): Point[][][] =>
  outline.type === "Polygon" ? [outline.coordinates] : outline.coordinates;

export const fromParts = (parts: Point[][][]): Outline =>
  parts.length === 1 ? { type: "Polygon", coordinates: parts[0]! } : { type: "MultiPolygon", coordinates: parts };

export function toShape(outline: Outline): Shape {
  return outline.type === "Polygon"
    ? new Polygon(convert(outline.coordinates, toMap))
    : new MultiPolygon(outline.coordinates.map((rings) => convert(rings, toMap)));
}

export function toOutline(shape: Shape): Outline {
  return shape instanceof Polygon
    ? { type: "Polygon", coordinates: convert(shape.getCoordinates(), toImage) }
    : { type: "MultiPolygon", coordinates: shape.getCoordinates().map((rings) => convert(rings, toImage)) };
}
