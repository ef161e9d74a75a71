// Rotation, brightness and contrast, from workspace/_view.html. They change the screen, never the pixels.
import { element } from "../dom";
import type { Viewer } from "./viewer";

const DEGREE = Math.PI / 180;

export function connectAdjustments({ map }: Viewer): void {
  const slider = (name: string) => element<HTMLInputElement>(`#${name}`);
  const [rotation, brightness, contrast] = [slider("rotation"), slider("brightness"), slider("contrast")];
  const view = map.getView();

  function show(): void {
    for (const { id, value, dataset } of [rotation, brightness, contrast]) {
      element(`output[for=${id}]`).textContent = value + dataset.unit;
    }
    // Even a filter that changes nothing slows every frame.
    const plain = [brightness, contrast].every(({ value, defaultValue }) => value === defaultValue);
    const filter = plain ? "none" : `brightness(${brightness.value}%) contrast(${contrast.value}%)`;
    map.getTargetElement()!.style.setProperty("--image-filter", filter);
  }

  brightness.oninput = contrast.oninput = show;
  rotation.oninput = () => view.setRotation(rotation.valueAsNumber * DEGREE);
  view.on("change:rotation", () => {
    rotation.valueAsNumber = ((Math.round(view.getRotation() / DEGREE) % 360) + 360) % 360;
    show();
  });
  element("#turn-left").onclick = () => view.adjustRotation(-15 * DEGREE);
  element("#turn-right").onclick = () => view.adjustRotation(15 * DEGREE);
  element("#reset-view").onclick = () => {
    for (const input of [brightness, contrast]) input.value = input.defaultValue;
    view.setRotation(0);
    show();
  };
  show();
}
