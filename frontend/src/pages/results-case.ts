import "../styles/answers.css";
import { bindKeys, pageConfig } from "../dom";
import { CaseViewer, type Picture } from "../reading/case-viewer";

/** `heatUrls` holds, for each experiment's id, one URL for each picture. */
const { pictures, heatUrls } = pageConfig<{ pictures: Picture[]; heatUrls: Record<string, string[]> }>();
const model = document.querySelector<HTMLSelectElement>("#heat-model");

// A model's cell in the grid names it after the #.
if (model && Object.hasOwn(heatUrls, location.hash.slice(1))) model.value = location.hash.slice(1);
const viewer = new CaseViewer(pictures, heatUrls[model?.value ?? ""]);
model?.addEventListener("change", () => viewer.showHeat(heatUrls[model.value]));
bindKeys();
