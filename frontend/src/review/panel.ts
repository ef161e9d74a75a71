// Review in the workspace: submit, approve and return, comments, and the next image made ready.
import "../styles/review-panel.css";
import { api } from "../api";
import { element } from "../dom";
import type { ViewerSource } from "../viewer/source";
import type { Workspace } from "../workspace/tools/tool";
import { connectComments } from "./comments";
import { preload } from "../viewer/preload";
import { attempt, whenSaved } from "./requests";

export function connectReview(workspace: Workspace): void {
  const { viewer, store, selection } = workspace;
  const panel = element("#review");

  for (const button of panel.querySelectorAll<HTMLElement>("[data-post]")) {
    async function post(): Promise<void> {
      const seen = store.present.map(({ id, version }) => ({ id, version }));
      const note = button.closest(".task")?.querySelector("textarea")?.value;
      await api("POST", button.dataset.post!, { seen, note });
      if (button.dataset.then) location.assign(button.dataset.then);
      else location.reload();
    }
    // A change to a submitted image can be saved only after the image is taken back.
    button.onclick = () => (button.id === "take-back" ? attempt(panel, post) : whenSaved(workspace, panel, post));
  }
  for (const button of panel.querySelectorAll<HTMLElement>("[data-author]")) {
    const theirs = () => store.present.filter(({ author }) => author === Number(button.dataset.author));
    button.onclick = () => selection.set(theirs().map(({ id }) => id));
  }
  connectComments(workspace);

  const next = document.querySelector("#preload");
  if (!next) return;
  viewer.map.once("rendercomplete", () => {
    // A tile that fails here is fetched again when it is needed.
    preload(JSON.parse(next.textContent) as ViewerSource, viewer.map.getSize()!).catch(() => {});
  });
  viewer.map.render();
}
