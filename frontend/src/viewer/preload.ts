import { fill } from "../dom";
import type { ViewerSource } from "./source";

// Enough for two or three pictures, at 1 MB a tile.
const MOST_DECODED = 64;
// Or one request that hangs would hold up all the later ones.
const PRELOAD_TIMEOUT_MS = 15_000;
const decoded = new Map<string, ImageBitmap>();
const unfinished = new Set<string>();

/** The one tile that holds the whole image. */
export const topTileUrl = (source: ViewerSource) => fill(source.tileUrl, { level: source.levels - 1, column: 0, row: 0 });

/** Fetch and decode the tiles that an image opens with, one at a time and coarsest first. */
export async function preload(source: ViewerSource, [width, height]: number[]): Promise<void> {
  const fitted = Math.floor(Math.log2(Math.max(1, source.width / width!, source.height / height!)));
  for (let level = source.levels - 1; level >= Math.min(fitted, source.levels - 1); level--) {
    const span = source.tileSize * 2 ** level;
    for (let row = 0; row * span < source.height; row++) {
      for (let column = 0; column * span < source.width; column++) {
        const url = fill(source.tileUrl, { level, column, row });
        decoded.set(url, await fetchTile(url, { priority: "low", signal: AbortSignal.timeout(PRELOAD_TIMEOUT_MS) }));
        if (decoded.size > MOST_DECODED) decoded.delete(decoded.keys().next().value!);
      }
    }
  }
}

export async function fetchTile(url: string, options: RequestInit): Promise<ImageBitmap> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url}: ${response.status}`);
  return createImageBitmap(await response.blob());
}

/** A tile that was preloaded in this page is there at once; in an earlier one, it is in the browser's cache. */
export function loadTile(url: string, signal: AbortSignal): ImageBitmap | Promise<ImageBitmap | HTMLImageElement> {
  const ready = decoded.get(url);
  decoded.delete(url);
  if (ready) return ready;
  // A second try must neither join a request that hangs nor take a damaged copy from the cache.
  const loading = unfinished.has(url) ? fetchTile(url, { cache: "reload", signal }) : loadImage(url, signal);
  unfinished.add(url);
  return loading.then((tile) => (unfinished.delete(url), tile));
}

function loadImage(url: string, signal: AbortSignal): Promise<HTMLImageElement> {
  const image = new Image();
  const cancel = () => (image.src = "");
  signal.addEventListener("abort", cancel);
  return new Promise<HTMLImageElement>((resolve, reject) => {
    Object.assign(image, { src: url, onload: () => resolve(image), onerror: reject });
  }).finally(() => signal.removeEventListener("abort", cancel));
}
