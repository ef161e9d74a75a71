import { element, fill } from "../dom";

/** Show one of the texts in the template's #notice until it is dismissed. */
export function notify(name: string, values: Record<string, string> = {}): void {
  const notice = element("#notice");
  element("span", notice).textContent = fill(notice.dataset[name]!, values);
  notice.hidden = false;
  element("button", notice).onclick = () => (notice.hidden = true);
}
