import "../styles/workspace.css";
import { bindKeys, element, pageConfig } from "../dom";
import { connectAdjustments } from "../viewer/adjustments";
import { connectReview } from "../review/panel";
import type { ViewerSource } from "../viewer/source";
import { Viewer } from "../viewer/viewer";
import { connectAgreement } from "../workspace/agreement";
import { closeLine } from "../workspace/apply-outline";
import type { Seen } from "../workspace/changes";
import { connectChecking } from "../workspace/checking";
import { connectHighlight } from "../workspace/highlight";
import { connectHistory } from "../workspace/history";
import { connectKeyList } from "../workspace/key-list";
import { RegionLayer } from "../workspace/layer";
import { connectMeasures } from "../workspace/measures";
import { connectPatches } from "../workspace/patches";
import type { Label } from "../workspace/region";
import { openStore } from "../workspace/saving";
import { Selection } from "../workspace/selection";
import { connectSteppers } from "../workspace/steppers";
import { connectToolbar } from "../workspace/toolbar";
import { assistTool } from "../workspace/tools/assist";
import { borderTool } from "../workspace/tools/border";
import { brushTool, eraserTool } from "../workspace/tools/brush";
import { cutoutTool } from "../workspace/tools/cutout";
import { freehandTool, rectangleTool } from "../workspace/tools/dragged";
import { polygonTool } from "../workspace/tools/polygon";
import { rulerTool } from "../workspace/tools/ruler";
import { selectTool } from "../workspace/tools/select";
import type { LineTaker, Workspace } from "../workspace/tools/tool";
import { connectVisibility } from "../workspace/visibility";

interface Config {
  source: ViewerSource;
  regionsUrl: string;
  labels: Label[];
  canDraw: boolean;
  userId: number;
  seen: Seen;
}

const config = pageConfig<Config>();
const viewer = new Viewer(element("#viewer"), config.source);
const poster = element("#poster");
viewer.map.once("rendercomplete", () => poster.remove());
viewer.map.getView().once("propertychange", () => poster.remove());
element("#fit").onclick = () => viewer.fit();
bindKeys();
connectKeyList();
connectSteppers();
connectAdjustments(viewer);

const { store, isSaved } = await openStore(config.regionsUrl, config.userId, config.seen);
const regions = new RegionLayer(store, config.labels);
viewer.map.addLayer(regions.layer);

const size = () => element<HTMLInputElement>("#cutout-size");
const workspace: Workspace = {
  image: config.source,
  viewer,
  store,
  isSaved,
  selection: new Selection(),
  regions,
  userId: config.userId,
  canDraw: config.canDraw,
  label: () => Number(element<HTMLInputElement>("[name=label]:checked").value) || null,
  cutoutSize: () => Number(size().validity.valid ? size().value : size().defaultValue),
};

const close: LineTaker = (line) => closeLine(workspace, line);

connectHighlight(workspace);
connectMeasures(workspace);
connectVisibility(workspace);
connectToolbar(workspace, {
  select: selectTool(workspace),
  ruler: rulerTool(workspace),
  ...(config.canDraw && {
    polygon: polygonTool(close),
    freehand: freehandTool(workspace, close),
    rectangle: rectangleTool(workspace, close),
    brush: brushTool(workspace),
    eraser: eraserTool(workspace),
    cutout: cutoutTool(workspace),
    border: borderTool(workspace),
    assist: assistTool(workspace),
  }),
});
connectHistory(workspace);
connectAgreement(workspace);
connectPatches(workspace);
connectReview(workspace);
connectChecking(workspace, config.regionsUrl);

const linked = new URLSearchParams(location.search).get("region");
if (linked && regions.isShown(linked)) {
  workspace.selection.set([linked]);
  viewer.zoomTo(regions.shape(linked).getExtent());
}
element("#viewer").dataset.ready = "true";
