import "../styles/image-strip.css";
import { element, fill } from "../dom";
import { addHeatLayer, type Heat, removeHeatLayer } from "../viewer/heat";
import { type Ring, showOutlines } from "../viewer/outlines";
import { Places } from "../viewer/places";
import { fetchTile, preload, topTileUrl } from "../viewer/preload";
import type { ViewerSource } from "../viewer/source";
import { Viewer } from "../viewer/viewer";
import { Loading, type LoadState } from "./loading";

export interface Picture {
  source: ViewerSource;
  thumbnail: string;
  guides: Ring[];
}

/** The viewer for a case's pictures, with reading/_strip.html, _loading.html and _view_tools.html, and for heat experiments/_places.html. */
export class CaseViewer {
  /** "loaded" when the picture on screen is drawn whole, with its heat map, and the case's others can be had. */
  state: LoadState = "loading";
  onState?: (state: LoadState) => void;
  private readonly viewer: Viewer;
  private readonly strip = element(".image-strip");
  private readonly guides = element("#guides");
  private readonly preloaded = new Set<string>();
  private readonly reached = new Set<string>();
  private preloading = Promise.resolve();
  private loadings: Loading[] = [];
  private asking = new AbortController();
  private readonly places?: Places;
  private heat?: Heat;
  private place = 0;

  constructor(private pictures: Picture[], heat?: Heat) {
    this.viewer = new Viewer(element("#viewer"), pictures[0]!.source);
    const open = (picture: number) => (picture === this.place || this.turnTo(picture), true);
    if (document.querySelector("#places")) this.places = new Places([this.viewer], open);
    this.viewer.onTile = (tile) => this.loadings[this.place]!.watch(tile);
    this.viewer.map.on("rendercomplete", () => this.loadings[this.place]!.drawn());
    element("#next-image").addEventListener("click", () => this.turnTo((this.place + 1) % this.pictures.length));
    element("#fit").addEventListener("click", () => this.viewer.fit());
    element("#retry").addEventListener("click", () => (this.retry(), this.focus()));
    window.addEventListener("online", () => this.state === "failed" && this.retry());
    this.guides.addEventListener("click", () => {
      this.guides.ariaPressed = String(this.guides.ariaPressed !== "true");
      this.drawGuides();
    });
    element(".ol-zoom-in").dataset.key = "+ =";
    element(".ol-zoom-out").dataset.key = "-";
    this.show(pictures, heat);
  }

  show(pictures: Picture[], heat?: Heat): void {
    [this.pictures, this.heat, this.loadings] = [pictures, heat, []];
    this.strip.hidden = element("#next-image").hidden = pictures.length < 2;
    this.drawStrip();
    void this.showPlaces();
    this.viewer.map.updateSize();
    this.turnTo(0);
  }

  showHeat(heat?: Heat): void {
    this.heat = heat;
    const places = this.showPlaces();
    if (heat) this.loadings[this.place]!.watch(Promise.all([addHeatLayer(this.viewer, heat, this.place), places]));
    else removeHeatLayer(this.viewer);
  }

  /** So that the arrow keys pan. */
  focus(): void {
    element("#viewer").focus();
  }

  /** Fetch what each coming case opens with, once this one is drawn. A failure only costs time later. */
  preload(cases: Picture[][]): void {
    for (const [first, ...others] of cases) {
      const { source } = first!;
      if (this.preloaded.has(source.tileUrl)) continue;
      this.preloaded.add(source.tileUrl);
      const drawn = new Promise((resolve) => this.viewer.map.once("rendercomplete", resolve));
      this.viewer.map.render();
      this.preloading = Promise.all([this.preloading, drawn])
        .then(() => preload(source, this.viewer.map.getSize()!))
        .then(() => others.forEach((one) => void this.reach(one).catch(() => undefined)))
        .catch(() => void this.preloaded.delete(source.tileUrl));
    }
  }

  private showPlaces(): Promise<unknown> | undefined {
    return this.places?.show(this.heat?.placesUrls ?? [], this.pictures.map((one) => one.source));
  }

  private turnTo(place: number): void {
    this.places?.turnTo(place);
    // Leaving a picture cancels its tiles, which is no failure. One that had failed stays so.
    const left = this.loadings[this.place]?.state;
    if (left === "loaded") this.reached.add(this.pictures[this.place]!.source.tileUrl);
    if (left !== "failed") delete this.loadings[this.place];
    this.place = place;
    this.viewer.show(this.pictures[place]!.source);
    this.strip.children[place]?.scrollIntoView({ inline: "nearest", block: "nearest" });
    this.drawGuides();
    this.awaitPictures();
  }

  private retry(): void {
    const failed = this.loadings.findIndex((one) => one.onScreen && one.state === "failed");
    const here = failed < 0 || this.loadings[this.place]!.state === "failed";
    this.asking.abort();
    this.asking = new AbortController();
    this.loadings.forEach((one, place) => one.onScreen || delete this.loadings[place]);
    this.drawStrip();
    if (!here) return this.turnTo(failed);
    this.viewer.reload();
    this.awaitPictures();
  }

  private awaitPictures(): void {
    const changed = () => this.showState();
    this.loadings[this.place] = new Loading(true, changed);
    this.pictures.forEach((picture, place) => {
      if (!this.loadings[place]) (this.loadings[place] = new Loading(false, changed)).watch(this.reach(picture));
    });
    this.showHeat(this.heat);
    this.showState();
  }

  private async reach({ source }: Picture): Promise<void> {
    if (this.reached.has(source.tileUrl)) return;
    (await fetchTile(topTileUrl(source), { priority: "low", signal: this.asking.signal })).close();
    this.reached.add(source.tileUrl);
  }

  private showState(): void {
    const states = this.loadings.map((one) => one.state);
    const state = (["failed", "loading"] as const).find((one) => states.includes(one)) ?? "loaded";
    [...this.strip.children].forEach((button, place) => {
      button.ariaPressed = String(place === this.place);
      button.toggleAttribute("data-failed", states[place] === "failed");
    });
    element("#viewer").toggleAttribute("data-drawn", state === "loaded");
    element("#picture-loading").hidden = state !== "loading";
    element("#picture-failed").hidden = state !== "failed";
    if (state !== this.state) {
      this.state = state;
      this.onState?.(state);
    }
  }

  private drawGuides(): void {
    const { guides } = this.pictures[this.place]!;
    this.guides.hidden = !guides.length;
    showOutlines(this.viewer, this.guides.ariaPressed === "true" ? guides : []);
  }

  private drawStrip(): void {
    const buttons = this.pictures.length < 2 ? [] : this.pictures.map((one, place) => this.button(one, place));
    this.strip.replaceChildren(...buttons);
  }

  private button({ thumbnail }: Picture, place: number): HTMLElement {
    const button = Object.assign(document.createElement("button"), { type: "button", onclick: () => this.turnTo(place) });
    const alt = fill(this.strip.dataset.alt!, { number: place + 1 });
    button.append(Object.assign(new Image(), { loading: "lazy", alt, src: thumbnail }));
    return button;
  }
}
