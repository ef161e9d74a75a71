import "../styles/image-strip.css";
import { element, fill } from "../dom";
import { addHeatLayer, removeHeatLayer } from "../viewer/heat";
import { type Ring, showOutlines } from "../viewer/outlines";
import { preload } from "../viewer/preload";
import type { ViewerSource } from "../viewer/source";
import { Viewer } from "../viewer/viewer";

export interface Picture {
  source: ViewerSource;
  thumbnail: string;
  guides: Ring[];
}

/** The viewer for a case's pictures, with reading/_strip.html and reading/_view_tools.html. */
export class CaseViewer {
  private readonly viewer: Viewer;
  private readonly strip = element(".image-strip");
  private readonly guides = element("#guides");
  private readonly preloaded = new Set<string>();
  private preloading = Promise.resolve();
  private heatUrls?: string[];
  private place = 0;

  constructor(private pictures: Picture[], heatUrls?: string[]) {
    this.viewer = new Viewer(element("#viewer"), pictures[0]!.source);
    element("#next-image").addEventListener("click", () => this.turnTo((this.place + 1) % this.pictures.length));
    element("#fit").addEventListener("click", () => this.viewer.fit());
    this.guides.addEventListener("click", () => {
      this.guides.ariaPressed = String(this.guides.ariaPressed !== "true");
      this.drawGuides();
    });
    element(".ol-zoom-in").dataset.key = "+ =";
    element(".ol-zoom-out").dataset.key = "-";
    this.show(pictures, heatUrls);
  }

  show(pictures: Picture[], heatUrls?: string[]): void {
    [this.pictures, this.heatUrls] = [pictures, heatUrls];
    this.strip.hidden = element("#next-image").hidden = pictures.length < 2;
    this.strip.replaceChildren(...(pictures.length < 2 ? [] : pictures.map((one, place) => this.button(one, place))));
    this.viewer.map.updateSize();
    this.turnTo(0);
  }

  showHeat(urls?: string[]): void {
    this.heatUrls = urls;
    if (urls) addHeatLayer(this.viewer, urls[this.place]!);
    else removeHeatLayer(this.viewer);
  }

  /** So that the arrow keys pan. */
  focus(): void {
    element("#viewer").focus();
  }

  /** Fetch the first picture of each coming case, once this one is drawn. A failure only costs time later. */
  preload(cases: Picture[][]): void {
    for (const { source } of cases.map((pictures) => pictures[0]!)) {
      if (this.preloaded.has(source.tileUrl)) continue;
      this.preloaded.add(source.tileUrl);
      const drawn = new Promise((resolve) => this.viewer.map.once("rendercomplete", resolve));
      this.viewer.map.render();
      this.preloading = Promise.all([this.preloading, drawn])
        .then(() => preload(source, this.viewer.map.getSize()!))
        .catch(() => void this.preloaded.delete(source.tileUrl));
    }
  }

  private turnTo(place: number): void {
    this.place = place;
    this.viewer.show(this.pictures[place]!.source);
    [...this.strip.children].forEach((button, index) => (button.ariaPressed = String(index === place)));
    this.strip.children[place]?.scrollIntoView({ inline: "nearest", block: "nearest" });
    this.drawGuides();
    this.showHeat(this.heatUrls);
    const target = element("#viewer");
    delete target.dataset.drawn;
    this.viewer.map.once("rendercomplete", () => (target.dataset.drawn = ""));
  }

  private drawGuides(): void {
    const { guides } = this.pictures[this.place]!;
    this.guides.hidden = !guides.length;
    showOutlines(this.viewer, this.guides.ariaPressed === "true" ? guides : []);
  }

  private button({ thumbnail }: Picture, place: number): HTMLElement {
    const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => this.turnTo(place) });
    const alt = fill(this.strip.dataset.alt!, { number: place + 1 });
    button.append(Object.assign(new Image(), { loading: "lazy", alt, src: thumbnail }));
    return button;
  }
}
