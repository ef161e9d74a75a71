import Point from "ol/geom/Point";
import { Fill, Style, Text } from "ol/style";
import type { Mark } from "./sketch";

/** A word on the image, at a point of the map or `offsetY` screen pixels below it. */
export function caption(text: string, at: number[], offsetY = 0): Mark {
  const look = {
    font: "600 13px 'Inter Variable', sans-serif",
    fill: new Fill({ color: "#fff" }),
    backgroundFill: new Fill({ color: "#000b" }),
    padding: [2, 5, 1, 6],
  };
  return [new Point(at), new Style({ text: new Text({ text, offsetY, ...look }), zIndex: 3 })];
}
