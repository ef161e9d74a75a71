import { fill } from "../dom";
import type { ViewerSource } from "./source";

// Enough for two or three pictures, at 1 MB a tile.
const MOST_DECODED = 64;
const decoded = new Map<string, ImageBitmap>();

/** Fetch and decode the tiles that an image opens with, one at a time and coarsest first. */
export async function preload(source: ViewerSource, [width, height]: number[]): Promise<void> {
  const fitted = Math.floor(Math.log2(Math.max(1, source.width / width!, source.height / height!)));
  for (let level = source.levels - 1; level >= Math.min(fitted, source.levels - 1); level--) {
    const span = source.tileSize * 2 ** level;
    for (let row = 0; row * span < source.height; row++) {
      for (let column = 0; column * span < source.width; column++) {
        const url = fill(source.tileUrl, { level, column, row });
        decoded.set(url, await createImageBitmap(await (await fetch(url, { priority: "low" })).blob()));
        if (decoded.size > MOST_DECODED) decoded.delete(decoded.keys().next().value!);
      }
    }
  }
}

/** A tile that was preloaded in this page is there at once; in an earlier one, it is in the browser's cache. */
export function loadTile(url: string): ImageBitmap | Promise<HTMLImageElement> {
  const ready = decoded.get(url);
  decoded.delete(url);
  return (
    ready ??
    new Promise((resolve, reject) => {
      const image = Object.assign(new Image(), { src: url, onload: () => resolve(image), onerror: reject });
    })
  );
}
