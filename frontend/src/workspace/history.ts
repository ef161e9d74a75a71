// The revisions of the selected region, or of the whole image. Pointing at one shows it; any can be restored.
import "../styles/history.css";
import Feature from "ol/Feature";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import { Fill, Style } from "ol/style";
import { api } from "../api";
import { copyOf, element } from "../dom";
import { toShape } from "../viewer/frame";
import type { Region } from "./region";
import { DASHED } from "./sketch";
import type { Workspace } from "./tools/tool";

interface Revision extends Pick<Region, "kind" | "geometry" | "label" | "deleted" | "version"> {
  id: number;
  region: string;
  origin: string;
  current_version: number;
  author: string | null;
  at: string;
}

const SETTLE_MS = 400;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "medium" });

export function connectHistory({ viewer, store, selection, regions }: Workspace): void {
  const panel = element<HTMLDetailsElement>("#history");
  const [list, more] = [element("ol", panel), element("#history-more")];
  const texts = panel.dataset;
  const preview = new VectorSource();
  const style = [new Style({ fill: new Fill({ color: "#fff5" }) }), ...DASHED];
  viewer.map.addLayer(new VectorLayer({ source: preview, style, zIndex: 20 }));

  function restore({ region: id, kind, geometry, label, current_version: version }: Revision): void {
    // A region deleted before this page opened is not in the store yet.
    if (!store.get(id)) store.show({ id, kind, geometry, label, deleted: true, version });
    store.edit({ ...store.get(id)!, geometry, label, deleted: false });
  }

  function row(revision: Revision): Node {
    const item = copyOf("template", panel);
    const first = revision.origin === "drawn" ? "Drawn" : "Proposed";
    const event = revision.deleted ? "Deleted" : revision.version === 1 ? first : "Changed";
    element("strong", item).textContent = texts[revision.kind + event]!;
    element(".by", item).textContent = `${revision.author ?? texts.imported}, ${when.format(new Date(revision.at))}`;
    element("rect", item).setAttribute("fill", regions.colour(revision.label));
    element(".label", item).textContent = regions.labelName(revision.label) ?? texts.unlabelled!;
    const button = item.querySelector("button");
    if (revision.version === revision.current_version && !revision.deleted) button?.remove();
    else element(".current", item).remove();
    button?.addEventListener("click", () => restore(revision));
    function showPreview(): void {
      preview.clear();
      preview.addFeature(new Feature(toShape(revision.geometry)));
    }
    for (const type of ["pointerenter", "focusin"]) item.addEventListener(type, showPreview);
    item.addEventListener("focusout", () => preview.clear());
    // A finger leaves as it lifts, too soon to see anything.
    item.onpointerleave = ({ pointerType }) => pointerType === "touch" || preview.clear();
    return item;
  }

  let latest = 0;
  async function load(before?: number): Promise<void> {
    const query = new URLSearchParams(before ? { before: String(before) } : {});
    if (selection.ids.length === 1) query.set("region", selection.ids[0]!);
    const request = ++latest;
    const page = await api<{ revisions: Revision[]; more: boolean }>("GET", `${texts.url}?${query}`).catch(() => null);
    if (request !== latest) return;
    element("p", panel).textContent = texts[!page ? "offline" : query.has("region") ? "ofRegion" : "ofImage"]!;
    preview.clear();
    if (!before) list.replaceChildren();
    list.append(...(page?.revisions ?? []).map(row));
    more.hidden = !page?.more;
    more.onclick = () => void load(page!.revisions.at(-1)!.id);
  }

  let timer = 0;
  function reloadSoon(): void {
    clearTimeout(timer);
    if (panel.open) timer = setTimeout(load, SETTLE_MS);
  }
  panel.ontoggle = async () => {
    if (!panel.open) return preview.clear();
    await load();
    panel.scrollIntoView({ block: "nearest" });
  };
  store.onChange(reloadSoon);
  selection.onChange(reloadSoon);
}
