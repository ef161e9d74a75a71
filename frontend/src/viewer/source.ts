/** An image's tiles, as the server's `viewer_source` describes them. */
export interface ViewerSource {
  width: number;
  height: number;
  levels: number;
  tileSize: number;
  tileUrl: string;
  micronsPerPixel: number | null;
}
