import { fill } from "../dom";
import { fetchTile } from "./preload";
import type { ViewerSource } from "./source";

const SIDE = 112;

/** Draw a square of an image from the viewer's own tiles, so that whoever may see the image may see it. */
export async function drawThumbnail(
  canvas: HTMLCanvasElement,
  source: ViewerSource,
  { x, y, size }: { x: number; y: number; size: number },
  signal: AbortSignal,
): Promise<void> {
  const level = Math.min(source.levels - 1, Math.max(0, Math.floor(Math.log2(size / SIDE))));
  const [span, scale] = [source.tileSize * 2 ** level, SIDE / size];
  const context = Object.assign(canvas, { width: SIDE, height: SIDE }).getContext("2d")!;
  const at = (length: number) => Math.round(length * scale);
  for (let row = Math.max(0, Math.floor(y / span)); row * span < Math.min(y + size, source.height); row++) {
    for (let column = Math.max(0, Math.floor(x / span)); column * span < Math.min(x + size, source.width); column++) {
      const tile = await fetchTile(fill(source.tileUrl, { level, column, row }), { priority: "low", signal });
      context.drawImage(tile, at(column * span - x), at(row * span - y), at(span) + 1, at(span) + 1);
      tile.close();
    }
  }
}
