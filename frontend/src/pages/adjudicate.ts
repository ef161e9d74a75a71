import { bindKeys, element, pageConfig } from "../dom";
import { CaseViewer, type Picture } from "../reading/case-viewer";
import { submitByEnter } from "../reading/form";

const form = element<HTMLFormElement>("#read");
const viewer = new CaseViewer(pageConfig<{ pictures: Picture[] }>().pictures);
viewer.onState = (state) => (element<HTMLButtonElement>("#submit").disabled = state !== "loaded");
viewer.focus();
submitByEnter(form);
bindKeys();
