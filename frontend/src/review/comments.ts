// Comments pinned to regions: a numbered pin on the image for each open thread, and the threads in the panel.
import { getCenter } from "ol/extent";
import Overlay from "ol/Overlay";
import { api } from "../api";
import { copyOf, element, fill } from "../dom";
import { toShape } from "../viewer/frame";
import type { Workspace } from "../workspace/tools/tool";
import { whenSaved } from "./requests";

interface Comment {
  region: string;
  author: string;
  text: string;
  resolved: boolean;
}

function commentView({ author, text }: Pick<Comment, "author" | "text">): HTMLElement {
  const paragraph = document.createElement("p");
  paragraph.append(Object.assign(document.createElement("small"), { textContent: author }), text);
  return paragraph;
}

export function connectComments(workspace: Workspace): void {
  const { viewer, store, selection } = workspace;
  const panel = element("#comments");
  const texts = panel.dataset;
  const pins = new Map<string, Overlay>();
  const form = panel.querySelector("form");
  let commentedRegion = "";

  const change = (method: string, region: string, body: object) =>
    whenSaved(workspace, panel, async () => {
      show(await api<Comment[]>(method, fill(texts.threadUrl!, { region }), body));
      if (method === "POST") form!.reset();
    });

  function shapeOf(id: string) {
    const region = store.get(id);
    return region && !region.deleted ? toShape(region.geometry) : undefined;
  }

  function place(id: string): void {
    const shape = pins.has(id) ? shapeOf(id) : undefined;
    pins.get(id)?.setPosition(shape?.getClosestPoint(shape.getExtent().slice(2)));
  }

  function goTo(id: string): void {
    const shape = shapeOf(id);
    if (!shape) return;
    selection.set([id]);
    viewer.map.getView().animate({ center: getCenter(shape.getExtent()), duration: 200 });
  }

  function write(id: string): void {
    commentedRegion = id;
    form!.hidden = false;
    element("textarea", form!).focus();
  }

  function thread(id: string, comments: Comment[], number: number): HTMLElement {
    const view = copyOf("template", panel);
    const resolved = comments.every((comment) => comment.resolved);
    view.classList.toggle("resolved", resolved);
    element(".thread-comments", view).append(...comments.map(commentView));
    if (!shapeOf(id)) element(".thread-comments", view).append(commentView({ author: texts.deleted!, text: "" }));
    const mark = Object.assign(element(".pin", view), { textContent: String(number), onclick: () => goTo(id) });
    mark.setAttribute("aria-label", fill(texts.pin!, { number }));
    if (form) {
      element(".resolve", view).textContent = resolved ? texts.reopen! : texts.resolve!;
      element(".resolve", view).onclick = () => void change("PUT", id, { resolved: !resolved });
      element(".reply", view).onclick = () => write(id);
    }
    if (!resolved) {
      const pin = Object.assign(mark.cloneNode(true) as HTMLElement, { title: comments.at(-1)!.text });
      pin.onclick = () => {
        selection.set([id]);
        view.scrollIntoView({ block: "nearest" });
      };
      pins.set(id, new Overlay({ element: pin, positioning: "bottom-left", offset: [6, -6] }));
      viewer.map.addOverlay(pins.get(id)!);
      place(id);
    }
    return view;
  }

  function show(comments: Comment[]): void {
    for (const pin of pins.values()) viewer.map.removeOverlay(pin);
    pins.clear();
    const commented = [...new Set(comments.map(({ region }) => region))];
    const on = (id: string) => comments.filter(({ region }) => region === id);
    element("ol", panel).replaceChildren(...commented.map((id, index) => thread(id, on(id), index + 1)));
  }

  store.onChange(({ id }) => place(id));
  // Without a connection the page still draws; the comments come with the next load.
  api<Comment[]>("GET", texts.url!).then(show, () => {});
  if (!form) return;

  const text = element<HTMLTextAreaElement>("textarea", form);
  element("#comment").onclick = () => {
    const one = selection.ids.length === 1;
    Object.assign(element(".review-error", panel), { textContent: texts.select, hidden: one });
    if (one) write(selection.ids[0]!);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    void change("POST", commentedRegion, { text: text.value });
  };
  form.onreset = () => {
    form.hidden = true;
    element("#viewer").focus();
  };
  text.onkeydown = (event) => {
    if (event.key === "Escape") form.reset();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
}
