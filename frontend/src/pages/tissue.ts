import "../styles/workspace.css";
import "../styles/tissue.css";
import { api } from "../api";
import { bindKeys, element, pageConfig } from "../dom";
import { Corrections } from "../tissue/corrections";
import { TissueLayer } from "../tissue/layer";
import { connectButtons, showEditing, showFacts, showVersions } from "../tissue/panel";
import type { TissueState } from "../tissue/state";
import { correctingTools } from "../tissue/tools";
import { type Ring, showOutlines } from "../viewer/outlines";
import type { ViewerSource } from "../viewer/source";
import { Viewer } from "../viewer/viewer";
import { connectKeyList } from "../workspace/key-list";
import { guardLeaving } from "../workspace/leaving";
import { notify } from "../workspace/notices";
import { connectSteppers } from "../workspace/steppers";
import { connectTools } from "../workspace/toolbar";

interface Config {
  source: ViewerSource;
  url: string;
  state: TissueState;
  regions: Ring[];
  canCorrect: boolean;
  /** A job is finding this tissue. */
  isAwaited: boolean;
}

const POLL_MS = 3000;

const config = pageConfig<Config>();
const viewer = new Viewer(element("#viewer"), config.source);
const canvas = { viewer, image: config.source };
const tissue = new TissueLayer(viewer);
const regions = showOutlines(viewer, config.regions);
const corrections = new Corrections(config.state, (change) => api("POST", config.url, change));

const shown = element<HTMLInputElement>("#show-tissue");
shown.onchange = () => [tissue.layer, regions].forEach((layer) => layer.setVisible(shown.checked));

corrections.onChange = () => {
  // A stroke that vanished as it was drawn would look lost.
  if (!shown.checked && corrections.unsaved.length) shown.click();
  tissue.show(corrections.state, corrections.unsaved);
  showFacts(corrections.state, config.source.micronsPerPixel);
  showVersions(corrections);
  if (config.canCorrect) showEditing(corrections);
};
corrections.onOvertaken = (refused) => notify(refused ? "conflict" : "overtaken");
corrections.onRefused = (reason) => notify("refused", { reason });
corrections.onChange();

const tool = connectTools(canvas, {
  select: { interactions: [] },
  ...(config.canCorrect && correctingTools(canvas, tissue, corrections)),
});
if (config.canCorrect) {
  element("#undo").onclick = () => tool().undo?.() || corrections.make("undo");
  connectButtons(corrections);
}
element("#fit").onclick = () => viewer.fit();
bindKeys();
connectKeyList();
connectSteppers();

guardLeaving(corrections);
element("#viewer").dataset.ready = "true";

// The job may have a thousand other slides still to do.
if (config.isAwaited) {
  setInterval(async () => {
    const state = await api<TissueState>("GET", config.url).catch(() => null);
    if (state?.cell) location.reload();
  }, POLL_MS);
}
