// The workspace's tools, set to add or remove tissue.
import { element } from "../dom";
import { type Outline, partsOf, type Point, type Shape, toImage, toOutline } from "../viewer/frame";
import { refuse } from "../workspace/apply-outline";
import { enclosed, swept, unite } from "../workspace/clipping";
import { Gesture } from "../workspace/gesture";
import { DASHED, Sketch } from "../workspace/sketch";
import { strokeTool } from "../workspace/tools/brush";
import { freehandTool, rectangleTool } from "../workspace/tools/dragged";
import { polygonTool } from "../workspace/tools/polygon";
import type { Canvas, LineTaker, Tool } from "../workspace/tools/tool";
import type { Corrections } from "./corrections";
import { COLOURS, type TissueLayer } from "./layer";
import type { Stroke } from "./state";

type Apply = (action: Stroke["action"], geometry: Outline) => void;

/** One click removes a whole piece, such as a pen mark, or brings a removed one back. */
function pieceTool({ viewer: { map }, image }: Canvas, layer: TissueLayer, cell: () => number, apply: Apply): Tool {
  const sketch = new Sketch(map);

  function under(point: Point): [Stroke["action"], Shape | undefined] {
    const piece = layer.pieceAt(point, "tissue");
    return piece ? ["remove", piece] : ["add", layer.pieceAt(point, "removed")];
  }

  // An outline is smoother than its cells, so removing just that would leave crumbs.
  const widened = (outline: Outline) =>
    partsOf(outline).flat().reduce((all, ring) => unite(all, swept(ring, cell(), image) ?? all), outline);

  const gesture = new Gesture(map.getViewport()!, {
    hover({ coordinate }) {
      const [, piece] = under(coordinate);
      if (piece) sketch.show([piece, DASHED]);
      else sketch.show();
    },
    tap({ coordinate }) {
      const [action, piece] = under(coordinate);
      sketch.show();
      if (piece) apply(action, action === "remove" ? widened(toOutline(piece)) : toOutline(piece));
    },
    clear: () => sketch.show(),
  });
  return { interactions: [gesture], cancel: () => gesture.abort() };
}

export function correctingTools(canvas: Canvas, layer: TissueLayer, corrections: Corrections): Record<string, Tool> {
  const apply: Apply = (action, geometry) => void corrections.make({ action, geometry });
  const close: LineTaker = (line) => {
    const outline = enclosed(line.map(toImage), canvas.image);
    if (outline) apply(element<HTMLInputElement>("[name=effect]:checked").value as Stroke["action"], outline);
    else refuse("noArea");
  };
  return {
    brush: strokeTool(canvas, () => `${COLOURS.added}77`, (stroke) => apply("add", stroke)),
    eraser: strokeTool(canvas, () => `${COLOURS.removed}77`, (stroke) => apply("remove", stroke)),
    piece: pieceTool(canvas, layer, () => corrections.state.cell!, apply),
    freehand: freehandTool(canvas, close),
    polygon: polygonTool(close),
    rectangle: rectangleTool(canvas, close),
  };
}
