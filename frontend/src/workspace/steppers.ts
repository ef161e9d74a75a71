import { element } from "../dom";

/** Let each button with `data-steps` move the slider of that id by `data-by`. */
export function connectSteppers(): void {
  for (const button of document.querySelectorAll<HTMLElement>("[data-steps]")) {
    const slider = element<HTMLInputElement>(`#${button.dataset.steps}`);
    button.onclick = () => {
      slider.valueAsNumber += Number(button.dataset.by);
      slider.dispatchEvent(new Event("input"));
    };
  }
}
