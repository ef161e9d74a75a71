import { bindKeys, element, pageConfig } from "../dom";
import { CaseViewer, type Picture } from "../reading/case-viewer";
import { submitByEnter } from "../reading/form";

new CaseViewer(pageConfig<{ pictures: Picture[] }>().pictures).focus();
submitByEnter(element<HTMLFormElement>("#read"));
bindKeys();
