import { ApiError } from "../api";
import { element } from "../dom";
import { waitUntil } from "../waiting";
import type { Workspace } from "../workspace/tools/tool";

const TIMEOUT_MS = 5000;

class Unsaved extends Error {}

/** Make a request, and show in `section` why it failed if it did. */
export async function attempt(section: HTMLElement, request: () => Promise<void>): Promise<void> {
  if (section.ariaBusy) return;
  const texts = element("#review").dataset;
  let problem = "";
  section.ariaBusy = "true";
  try {
    await request();
  } catch (error) {
    if (error instanceof ApiError) problem = error.message;
    else problem = error instanceof Unsaved ? texts.unsaved! : texts.offline!;
  }
  section.ariaBusy = null;
  Object.assign(element(".review-error", section), { textContent: problem, hidden: !problem });
}

/** Attempt a request once the server has every change to this image. */
export function whenSaved(workspace: Workspace, section: HTMLElement, request: () => Promise<void>): Promise<void> {
  return attempt(section, async () => {
    if (!(await waitUntil(TIMEOUT_MS, workspace.isSaved))) throw new Unsaved();
    await request();
  });
}
