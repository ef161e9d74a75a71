/** An image's tiles, as annotations/services/records/viewer_source.py describes them. */
export interface ViewerSource {
  width: number;
  height: number;
  levels: number;
  tileSize: number;
  tileUrl: string;
  micronsPerPixel: number | null;
}
