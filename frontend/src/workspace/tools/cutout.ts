import { distance } from "ol/coordinate";
import { element } from "../../dom";
import { type Point, toImage, toShape } from "../../viewer/frame";
import { Gesture, hitToleranceOf } from "../gesture";
import { newRegion } from "../region";
import { DASHED, Sketch } from "../sketch";
import { squareAt } from "../square";
import { pointerDraws } from "./dragged";
import type { Workspace, Tool } from "./tool";

function connectSize(): void {
  const [size, reset] = [element<HTMLInputElement>("#cutout-size"), element("#cutout-reset")];
  function check(): void {
    reset.hidden = size.value === size.defaultValue;
    element("#cutout-problem").textContent = size.validationMessage;
  }
  size.addEventListener("input", check);
  reset.onclick = () => {
    size.value = size.defaultValue;
    size.dispatchEvent(new Event("input", { bubbles: true }));
  };
}

export function cutoutTool({ viewer: { map }, store, image, label, cutoutSize }: Workspace): Tool {
  connectSize();
  const squareOn = (point: Point) => squareAt(toImage(point), cutoutSize(), image);
  const sketch = new Sketch(map);
  let last: { id: string; at: Point } | undefined;

  const gesture = new Gesture(map.getViewport()!, {
    tap(event) {
      if (!pointerDraws(event)) return;
      // The second half of a double click would hide a twin under the first.
      if (last && !store.get(last.id)!.deleted && distance(last.at, event.coordinate) <= hitToleranceOf(event)) return;
      const cutout = newRegion("cutout", squareOn(event.coordinate), label());
      last = { id: cutout.id, at: event.coordinate };
      store.edit(cutout);
    },
    hover: ({ coordinate }) => sketch.show([toShape(squareOn(coordinate)), DASHED]),
    clear: () => sketch.show(),
  });
  return { interactions: [gesture], start: () => (last = undefined), cancel: () => gesture.abort() };
}
