// Several people's polygons in a colour each, with Dice and IoU for each pair and their majority outline.
import "../styles/agreement.css";
import Feature from "ol/Feature";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Fill, Stroke, Style } from "ol/style";
import { api } from "../api";
import { batched, copyOf, element, fill } from "../dom";
import { whenSaved } from "../review/requests";
import { type Outline, toShape } from "../viewer/frame";
import type { Region } from "./region";
import type { Workspace } from "./tools/tool";

interface Figures {
  dice: number | null;
  iou: number | null;
}

interface Pair extends Figures {
  first: number;
  second: number;
  any_label: Figures & { differently_labelled: number | null };
}

interface LabelAgreement {
  label_name: string | null;
  outlines: { author: number; name: string; geometry: Outline | null }[];
  pairs: Pair[];
  majority: Outline[];
}

// Less than this is the seam between two neighbouring labels.
const WORTH_A_HINT = 0.1;
const COLOURS = ["#f0e442", "#56b4e9", "#ff8a3d", "#00d9a0", "#ff9ee0", "#b8b8ff"];
const colourOf = (index: number) => COLOURS[index % COLOURS.length]!;
const casing = new Style({ stroke: new Stroke({ color: "#000b", width: 5 }), zIndex: 1 });
const majorityStyle = new Style({
  stroke: new Stroke({ color: "#fff", width: 3, lineDash: [6, 9] }),
  fill: new Fill({ color: "#fff4" }),
  zIndex: 3,
});

function drawn(outline: Outline, style: Style | Style[]): Feature {
  const feature = new Feature(toShape(outline));
  feature.setStyle(style);
  return feature;
}

const isMajority = ({ vote }: Region & { vote?: string }) => vote === "majority";

export function connectAgreement(workspace: Workspace): void {
  const { viewer, store, regions } = workspace;
  const panel = element<HTMLDetailsElement>("#agreement");
  const texts = panel.dataset;
  const hiddenLabels = new Set<string | null>();
  let labels: LabelAgreement[] = [];
  const overlay = new VectorSource();
  viewer.map.addLayer(new VectorLayer({ source: overlay, zIndex: 10 }));

  const nameOf = (id: number) => labels[0]!.outlines.find(({ author }) => author === id)!.name;

  function rowOf({ first, second }: Pair, { dice, iou }: Figures): Node {
    const row = document.createElement("tr");
    const figures = [dice, iou].map((value) => value?.toFixed(2) ?? texts.neither!);
    for (const text of [`${nameOf(first)}, ${nameOf(second)}`, ...figures]) row.insertCell().textContent = text;
    return row;
  }

  function hintOf({ first, second, any_label }: Pair): Node {
    const share = Math.round(100 * any_label.differently_labelled!);
    const textContent = fill(texts.differently!, { first: nameOf(first), second: nameOf(second), share });
    return Object.assign(document.createElement("p"), { textContent });
  }

  /** With one label, its own table says the same. */
  function showAnyLabel(): void {
    const pairs = labels.length > 1 ? labels[0]!.pairs : [];
    const differing = pairs.filter(({ any_label }) => (any_label.differently_labelled ?? 0) >= WORTH_A_HINT);
    element(".any-label", panel).hidden = !pairs.length;
    element(".any-label tbody", panel).replaceChildren(...pairs.map((pair) => rowOf(pair, pair.any_label)));
    element(".label-hint", panel).hidden = !differing.length;
    element(".label-hint div", panel).replaceChildren(...differing.map(hintOf));
    element(".own-label", panel).hidden = labels.every(({ label_name }) => label_name !== null);
  }

  function table({ label_name, pairs }: LabelAgreement): Node {
    const view = copyOf("template.label", panel);
    element("caption span", view).textContent = label_name ?? texts.unlabelled!;
    const shown = element<HTMLInputElement>("input", view);
    shown.checked = !hiddenLabels.has(label_name);
    shown.onchange = () => {
      if (shown.checked) hiddenLabels.delete(label_name);
      else hiddenLabels.add(label_name);
      draw();
    };
    element("tbody", view).append(...pairs.map((pair) => rowOf(pair, pair)));
    return view;
  }

  function legendEntry({ name }: { name: string }, index: number): Node {
    const view = copyOf("template.person", panel);
    element("rect", view).setAttribute("fill", colourOf(index));
    element("span", view).textContent = name;
    return view;
  }

  function draw(): void {
    overlay.clear();
    regions.layer.setOpacity(panel.open && labels.length ? 0 : 1);
    if (!panel.open) return;
    for (const { outlines, majority } of labels.filter(({ label_name }) => !hiddenLabels.has(label_name))) {
      overlay.addFeatures(majority.map((outline) => drawn(outline, majorityStyle)));
      outlines.forEach(({ geometry }, index) => {
        const line = new Style({ stroke: new Stroke({ color: colourOf(index), width: 2.5 }), zIndex: 2 });
        if (geometry) overlay.addFeature(drawn(geometry, [casing, line]));
      });
    }
  }

  const refresh = () =>
    whenSaved(workspace, panel, async () => {
      labels = await api<LabelAgreement[]>("GET", texts.url!);
      element(".nothing-to-compare", panel).hidden = labels.length > 0;
      element(".compared", panel).hidden = !labels.length;
      element(".people", panel).replaceChildren(...(labels[0]?.outlines ?? []).map(legendEntry));
      element(".tables", panel).replaceChildren(...labels.map(table));
      showAnyLabel();
      draw();
    });

  const authors = new Set<number>();
  function revealIfShared(region: Region): void {
    if (region.kind === "polygon" && region.author) authors.add(region.author);
    if (authors.size > 1 || isMajority(region) || (authors.size && "shared" in texts)) panel.hidden = false;
  }
  store.present.forEach(revealIfShared);
  store.onChange(revealIfShared);
  store.onChange(batched(() => panel.open && void refresh()));

  panel.ontoggle = async () => {
    if (!panel.open) return draw();
    await refresh();
    panel.scrollIntoView({ block: "nearest" });
  };
  // The regions are out of sight while the comparison is open, so reaching for a drawing tool closes it.
  for (const tool of document.querySelectorAll("[data-tool]:not([data-tool=select], [data-tool=ruler])")) {
    tool.addEventListener("click", () => (panel.open = false));
  }
  panel.querySelector("button")?.addEventListener("click", () => {
    if (store.present.some(isMajority) && !confirm(texts.again)) return;
    void whenSaved(workspace, panel, async () => {
      await api("POST", texts.url!);
      location.reload();
    });
  });
}
