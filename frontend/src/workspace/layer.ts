import { distance } from "ol/coordinate";
import Feature from "ol/Feature";
import { buffer, type Extent } from "ol/extent";
import VectorImageLayer from "ol/layer/VectorImage";
import VectorSource from "ol/source/Vector";
import { Fill, Stroke, Style } from "ol/style";
import { type Point, type Shape, toShape } from "../viewer/frame";
import type { Label, Region } from "./region";
import type { RegionStore } from "./store";

const UNLABELLED = "#00e5ff";

function styleIn(colour: string, selected: boolean): Style[] {
  // A selected region is drawn over itself, and a second fill would tint the tissue.
  const fill = selected ? undefined : new Fill({ color: `${colour}18` });
  // With every casing below every line, the canvas strokes each kind in batches.
  return [
    new Style({ stroke: new Stroke({ color: selected ? "#fff" : "#000a", width: selected ? 6 : 4 }), zIndex: 0 }),
    new Style({ stroke: new Stroke({ color: colour, width: 2 }), fill, zIndex: 1 }),
  ];
}

/** Draws a store's regions, each as a feature with the region's id. */
export class RegionLayer {
  readonly source = new VectorSource<Feature<Shape>>();
  // Panning and zooming move a finished picture of the regions, so their number does not slow it.
  readonly layer = new VectorImageLayer({
    source: this.source,
    className: "region-layer",
    imageRatio: 1.5,
    style: (feature) => (this.isHidden(feature as Feature) ? undefined : this.style(feature.get("label"))),
  });
  readonly hiddenLabels = new Set<number | null>();
  readonly hiddenIds = new Set<string>();
  private readonly styles = new Map<string, Style[]>();

  constructor(
    store: RegionStore,
    private readonly labels: Label[],
  ) {
    for (const region of store.present) this.draw(region);
    store.onChange((region) => this.draw(region));
  }

  colour(label: number | null): string {
    return this.labels.find(({ id }) => id === label)?.colour ?? UNLABELLED;
  }

  labelName(label: number | null): string | undefined {
    return this.labels.find(({ id }) => id === label)?.name;
  }

  style(label: number | null, selected = false): Style[] {
    const key = `${label} ${selected}`;
    if (!this.styles.has(key)) this.styles.set(key, styleIn(this.colour(label), selected));
    return this.styles.get(key)!;
  }

  /** Broken lines, so that what still needs confirming is not taken for saved work. */
  proposed(label: number | null): Style[] {
    const [casing, line] = styleIn(this.colour(label), false) as [Style, Style];
    line.getStroke()!.setLineDash([7, 7]);
    return [casing, line];
  }

  isShown(id: string): boolean {
    const feature = this.source.getFeatureById(id);
    return feature !== null && this.layer.getVisible() && !this.isHidden(feature);
  }

  shape(id: string): Shape {
    return this.source.getFeatureById(id)!.getGeometry()!;
  }

  /** The ids of the shown regions whose boxes touch an extent of the map. */
  near(extent: Extent): string[] {
    const ids = this.source.getFeaturesInExtent(extent).map((feature) => feature.getId() as string);
    return ids.filter((id) => this.isShown(id));
  }

  /** The ids of the shown regions within `reach` of a point of the map. The smallest comes first. */
  at(point: Point, reach = 0): string[] {
    const isHit = (shape: Shape) => shape.intersectsCoordinate(point) || distance(shape.getClosestPoint(point), point) <= reach;
    return this.near(buffer([...point, ...point], reach))
      .filter((id) => isHit(this.shape(id)))
      .toSorted((a, b) => this.shape(a).getArea() - this.shape(b).getArea());
  }

  private isHidden(feature: Feature): boolean {
    return this.hiddenLabels.has(feature.get("label")) || this.hiddenIds.has(feature.getId() as string);
  }

  private draw({ id, kind, label, geometry, deleted }: Region): void {
    const drawn = this.source.getFeatureById(id);
    if (deleted) {
      if (drawn) this.source.removeFeature(drawn);
      return;
    }
    const feature = drawn ?? new Feature<Shape>();
    feature.setId(id);
    feature.setProperties({ kind, label, geometry: toShape(geometry) });
    if (!drawn) this.source.addFeature(feature);
  }
}
