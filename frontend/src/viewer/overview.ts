import Control from "ol/control/Control";
import { containsCoordinate } from "ol/extent";
import type MapEvent from "ol/MapEvent";
import { apply } from "ol/transform";
import { toImage, toMap } from "./frame";

const LONGEST_SIDE = 160;

const cornersOf = (width: number, height: number) => [[0, 0], [width, 0], [width, height], [0, height]];

const svg = <Name extends keyof SVGElementTagNameMap>(name: Name) =>
  document.createElementNS("http://www.w3.org/2000/svg", name);

function setAttributes(node: Element, attributes: Record<string, string | number>): void {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
}

/** The whole image with a frame around what is on screen; pressing it goes there. It shows once zoomed in. */
export class Overview extends Control {
  private readonly drawing = svg("svg");
  private readonly picture = svg("image");
  private readonly frame = svg("polygon");
  private size = { width: 0, height: 0 };

  constructor() {
    const element = Object.assign(document.createElement("div"), { className: "overview", ariaHidden: "true" });
    super({ element });
    this.drawing.append(this.picture, this.frame);
    element.append(this.drawing);
    element.hidden = true;
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      this.goTo(event);
    };
    element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && this.goTo(event);
  }

  /** `tileUrl` is the one tile that holds the whole image, padded to a square of `span` image pixels. */
  show({ width, height }: { width: number; height: number }, tileUrl: string, span: number): void {
    this.size = { width, height };
    const shrink = LONGEST_SIDE / Math.max(width, height);
    setAttributes(this.drawing, { viewBox: `0 0 ${width} ${height}`, width: width * shrink, height: height * shrink });
    setAttributes(this.picture, { href: tileUrl, width: span, height: span });
  }

  override render({ frameState }: MapEvent): void {
    if (!frameState) return;
    const [width, height] = frameState.size as [number, number];
    const onScreen = cornersOf(this.size.width, this.size.height).map((corner) => apply(frameState.coordinateToPixelTransform, toMap(corner)));
    const whole = onScreen.every((corner) => containsCoordinate([0, 0, width, height], corner));
    this.element!.hidden = whole;
    if (whole) return;
    const points = cornersOf(width, height).map((corner) => toImage(apply(frameState.pixelToCoordinateTransform, corner)));
    this.frame.setAttribute("points", points.join(" "));
  }

  private goTo({ clientX, clientY }: PointerEvent): void {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.drawing.getScreenCTM()!.inverse());
    this.getMap()!.getView().setCenter(toMap([x, y]));
  }
}
