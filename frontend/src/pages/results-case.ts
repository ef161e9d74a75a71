import "../styles/answers.css";
import { bindKeys, pageConfig } from "../dom";
import { CaseViewer, type Picture } from "../reading/case-viewer";
import type { Heat } from "../viewer/heat";

/** `heats` goes by the experiment's id. */
const { pictures, heats } = pageConfig<{ pictures: Picture[]; heats: Record<string, Heat> }>();
const model = document.querySelector<HTMLSelectElement>("#heat-model");

// A model's cell in the grid names it after the #.
if (model && Object.hasOwn(heats, location.hash.slice(1))) model.value = location.hash.slice(1);
const viewer = new CaseViewer(pictures, heats[model?.value ?? ""]);
model?.addEventListener("change", () => viewer.showHeat(heats[model.value]));
bindKeys();
