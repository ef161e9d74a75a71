// A slide's heat map, drawn from its values, so that each tile keeps its own colour and its sharp edges.
import Layer from "ol/layer/Layer";
import type { FrameState } from "ol/Map";
import { apply } from "ol/transform";
import { element, fill } from "../dom";
import { toImage, toMap } from "./frame";
import type { StoredTiles, Strength, TileValues } from "./tile-values";
import type { Viewer } from "./viewer";

// In screen pixels: the least side of a peak, the side from which a tile is only framed, and that frame.
const PEAK = 7;
const CLOSE = 160;
const FRAME = 10;

/** A contribution with its sign, such as +2.40. */
export const signed = (value: number, digits = 2): string =>
  value.toLocaleString(document.documentElement.lang, {
    signDisplay: "exceptZero",
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });

/** A sentence of experiments/_heat_controls.html, about the class that is shown. */
export function sentence(name: Strength | "highest" | "noneWeak" | "noneAgainst"): string {
  const texts = element("#heat-controls").dataset;
  const chosen = document.querySelector<HTMLSelectElement>("#heat-class")?.selectedOptions[0]?.text;
  return fill(texts[name]!, { diagnosis: chosen ?? texts.positive! });
}

/** From the legend, so that the two cannot differ. */
function colourScale([lowest, highest]: StoredTiles["colours"]): (value: number) => number[] {
  const stops = [...document.querySelectorAll("#heat-scale stop")].map((stop) =>
    stop.getAttribute("stop-color")!.match(/\w\w/g)!.map((hex) => parseInt(hex, 16)),
  );
  return (value) => {
    const along = ((Math.max(-1, Math.min(1, value / (value < 0 ? -lowest : highest))) + 1) / 2) * (stops.length - 1);
    const below = Math.min(Math.floor(along), stops.length - 2);
    return stops[below]!.map((from, channel) => Math.round(from + (along - below) * (stops[below + 1]![channel]! - from)));
  };
}

export class TileHeatLayer extends Layer {
  /** Whether tiles are so large on screen that only their frames are coloured. */
  isClose = false;
  private readonly holder = Object.assign(document.createElement("div"), { className: "heat-layer tile-heat" });
  private readonly canvas = this.holder.appendChild(document.createElement("canvas"));
  private readonly picture = document.createElement("canvas");
  private readonly colour: (value: number) => number[];
  private readonly peaks: [row: number, column: number, colour: string][];

  constructor(private readonly tiles: TileValues) {
    super({});
    const { rows, columns } = tiles.grid;
    const pixels = new ImageData(columns, rows);
    this.colour = colourScale(tiles.stored.colours);
    tiles.each((row, column, value) => pixels.data.set([...this.colour(value), 255], 4 * (row * columns + column)));
    Object.assign(this.picture, { width: columns, height: rows }).getContext("2d")!.putImageData(pixels, 0, 0);
    this.peaks = tiles.peaks().map(([row, column, value]) => [row, column, `rgb(${this.colour(value)})`]);
  }

  override render({ size, pixelRatio, extent, viewState, coordinateToPixelTransform }: FrameState): HTMLElement {
    const { grid } = this.tiles;
    const [width, height] = size.map((side) => Math.round(side * pixelRatio));
    const context = Object.assign(this.canvas, { width, height }).getContext("2d")!;
    const [top, left] = this.tiles.under(toImage([extent![0]!, extent![3]!])).map((one) => Math.max(0, one)) as [number, number];
    const [lastRow, lastColumn] = this.tiles.under(toImage([extent![2]!, extent![1]!]));
    const [rows, columns] = [Math.min(lastRow + 1, grid.rows) - top, Math.min(lastColumn + 1, grid.columns) - left];
    const side = grid.size / viewState.resolution;
    this.isClose = side >= CLOSE;
    if (rows <= 0 || columns <= 0) return this.holder;

    // From here on one unit is one tile, counted from the first in view: a canvas's numbers are too coarse for more.
    const [x, y] = apply(coordinateToPixelTransform, toMap([grid.x + left * grid.size, grid.y + top * grid.size]));
    context.scale(pixelRatio, pixelRatio);
    context.translate(x!, y!);
    context.rotate(viewState.rotation);
    context.scale(side, side);
    context.imageSmoothingEnabled = false;
    context.globalAlpha = this.getOpacity();
    context.drawImage(this.picture, left, top, columns, rows, 0, 0, columns, rows);
    if (this.isClose) {
      const inset = FRAME / side;
      for (let tile = 0; tile < rows * columns; tile++) {
        context.clearRect((tile % columns) + inset, Math.floor(tile / columns) + inset, 1 - 2 * inset, 1 - 2 * inset);
      }
    }
    const mark = PEAK / side;
    if (mark <= 1) return this.holder;
    // A mark hides little, and must stand out on a whole slide.
    context.globalAlpha = Math.min(1, 2 * this.getOpacity());
    for (const [row, column, colour] of this.peaks) {
      context.fillStyle = colour;
      context.fillRect(column - left + (1 - mark) / 2, row - top + (1 - mark) / 2, mark, mark);
    }
    return this.holder;
  }

  /** Number the legend, and say the value under the pointer or a finger's tap until `signal` ends it. */
  showValues({ map }: Viewer, signal: AbortSignal): void {
    const [lowest, highest] = this.tiles.stored.colours;
    const numbers = document.querySelectorAll("#heat-numbers span");
    [lowest, 0, highest].forEach((value, place) => (numbers[place]!.textContent = signed(value, 0)));
    const viewport = map.getViewport()!;
    const label = viewport.appendChild(Object.assign(document.createElement("p"), { className: "heat-value", hidden: true }));
    const show = (event: MouseEvent) => {
      const value = this.tiles.of(...this.tiles.under(toImage(map.getEventCoordinate(event))));
      label.hidden = Number.isNaN(value) || !this.getVisible();
      label.textContent = label.hidden ? "" : `${signed(value)} · ${sentence(this.tiles.strength(value))}`;
    };
    const hide = () => void (label.hidden = true);
    viewport.addEventListener("pointermove", show, { signal });
    viewport.addEventListener("pointerup", show, { signal });
    viewport.addEventListener("mouseleave", hide, { signal });
    map.on("movestart", hide);
    this.on("change:visible", hide);
    signal.addEventListener("abort", () => (label.remove(), map.un("movestart", hide)));
  }
}
