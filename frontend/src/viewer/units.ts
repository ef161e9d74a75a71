// Lengths and areas as a pathologist reads them. `scale` is in microns a pixel, or null where it is unknown.
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;

export function lengthText(pixels: number, scale: number | null): string {
  if (!scale) return `${figure(pixels)} px`;
  const microns = pixels * scale;
  return microns < 999.95 ? `${figure(microns)} µm` : `${figure(microns / 1e3)} mm`;
}

export function areaText(pixels: number, scale: number | null): string {
  if (!scale) return `${figure(pixels)} px²`;
  const microns = pixels * scale ** 2;
  return microns < 1e5 ? `${figure(microns)} µm²` : `${figure(microns / 1e6)} mm²`;
}

/** The largest of 1, 2, 5, 10, 20... that does not exceed `limit`. */
export function roundBelow(limit: number): number {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((step) => step * power <= limit) ?? 1);
}
