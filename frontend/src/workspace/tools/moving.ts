// The drags of the select tool. Each shows a preview, and changes the store once, at its end.
import { createEmpty, extend } from "ol/extent";
import Polygon from "ol/geom/Polygon";
import { clamp } from "ol/math";
import { partsOf, type Point, toImage, toMap, toOutline, toShape } from "../../viewer/frame";
import { type Handle, moveHandle } from "../corners";
import type { Drag, MapPointerEvent } from "../gesture";
import type { Region } from "../region";
import { DASHED, type Mark, type Sketch } from "../sketch";
import type { Workspace } from "./tool";

export function dragCorner({ store, image }: Workspace, sketch: Sketch, region: Region, handle: Handle): Drag {
  function reshaped({ coordinate }: MapPointerEvent) {
    const [x, y] = toImage(coordinate);
    return moveHandle(region.geometry, handle, [clamp(x!, 0, image.width), clamp(y!, 0, image.height)]);
  }
  return {
    move: (event) => sketch.show([toShape(reshaped(event)), DASHED]),
    end: (event) => store.edit({ ...store.get(region.id)!, geometry: reshaped(event) }),
  };
}

/** By whole pixels, which keeps cutouts on the grid, and no further than the image's edge. */
export function dragSelection({ store, selection, regions, image }: Workspace, sketch: Sketch, start: Point): Drag {
  const { ids } = selection;
  const shapes = ids.map((id) => regions.shape(id));
  const [left, bottom, right, top] = shapes.reduce((all, shape) => extend(all, shape.getExtent()), createEmpty());
  const offset = ({ coordinate: [x, y] }: MapPointerEvent): [number, number] => [
    clamp(Math.round(x! - start[0]!), Math.ceil(-left!), Math.floor(image.width - right!)),
    clamp(Math.round(y! - start[1]!), Math.ceil(-image.height - bottom!), Math.floor(-top!)),
  ];
  const moved = (event: MapPointerEvent) =>
    shapes.map((shape) => {
      const copy = shape.clone();
      copy.translate(...offset(event));
      return copy;
    });
  return {
    move: (event) => sketch.show(...moved(event).map((shape): Mark => [shape, DASHED])),
    end(event) {
      if (!offset(event).some(Boolean)) return;
      store.edit(...moved(event).map((shape, index) => ({ ...store.get(ids[index]!)!, geometry: toOutline(shape) })));
    },
  };
}

/** Add to the selection whatever a box on the screen wholly encloses. */
export function dragBox({ viewer: { map }, selection, regions, store }: Workspace, sketch: Sketch, [x1, y1]: Point): Drag {
  function box({ pixel: [x2, y2] }: MapPointerEvent): Polygon {
    const corners = [[x1, y1], [x2, y1], [x2, y2], [x1, y2], [x1, y1]] as Point[];
    return new Polygon([corners.map((corner) => map.getCoordinateFromPixel(corner)!)]);
  }
  return {
    move: (event) => sketch.show([box(event), DASHED]),
    end(event) {
      const area = box(event);
      const isInside = (id: string) => partsOf(store.get(id)!.geometry).flat(2).every((corner) => area.intersectsCoordinate(toMap(corner)));
      selection.set([...new Set([...selection.ids, ...regions.near(area.getExtent()).filter(isInside)])]);
    },
  };
}
