// Answers that a closed tab left unsent go from whichever page the rater opens next.
import { element } from "../dom";
import { isAnswer, openReadOutbox } from "./reads";

/** `notices` is reading/_left_behind.html. */
export async function sendLeftBehind(notices: HTMLElement): Promise<void> {
  const refusals = new Set<string>();
  const outbox = openReadOutbox(localStorage, notices.dataset.rater!, {
    state: (state) => (element(".alert-warning", notices).hidden = state === "saved" || state === "saving"),
    saved: (key) => isAnswer(key) && (element(".alert-success", notices).hidden = false),
    refused(_, why) {
      refusals.add(why);
      Object.assign(element(".alert-danger", notices), { textContent: [...refusals].join(" "), hidden: false });
    },
  });
  if (!outbox.keys.length) return;
  await outbox.flush();
  await refreshProgress();
}

async function refreshProgress(): Promise<void> {
  const shown = document.querySelector("#own-progress");
  const page = shown && (await fetch(location.href).then((response) => response.text(), () => ""));
  const fresh = page && new DOMParser().parseFromString(page, "text/html").querySelector("#own-progress");
  if (fresh) shown.replaceWith(fresh);
}
