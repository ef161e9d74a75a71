import Control from "ol/control/Control";
import type MapEvent from "ol/MapEvent";
import { lengthText, roundBelow } from "./units";

const LONGEST = 150;

/** Shown only where the image's scale is known. */
export class ScaleBar extends Control {
  micronsPerPixel: number | null = null;
  private drawnFor = -1;

  constructor() {
    super({ element: Object.assign(document.createElement("div"), { className: "scale-bar" }) });
  }

  override render({ frameState }: MapEvent): void {
    const perScreenPixel = (frameState?.viewState.resolution ?? 0) * (this.micronsPerPixel ?? 0);
    if (perScreenPixel === this.drawnFor) return;
    this.drawnFor = perScreenPixel;
    const bar = this.element!;
    bar.hidden = !perScreenPixel;
    if (bar.hidden) return;
    const microns = roundBelow(LONGEST * perScreenPixel);
    bar.style.width = `${microns / perScreenPixel}px`;
    bar.textContent = lengthText(microns, 1);
  }
}
