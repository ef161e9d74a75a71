import { api } from "../api";
import { bindKeys, element, fill, pageConfig, showText } from "../dom";
import type { SaveState } from "../outbox";
import { ActiveTime } from "../reading/active-time";
import { CaseViewer } from "../reading/case-viewer";
import { AnswerForm } from "../reading/form";
import { openReadOutbox, type Reply } from "../reading/reads";
import { showCaseDetails, keyOf, type QueuedCase } from "../reading/queued-case";

interface Config {
  queue: QueuedCase[];
  scale: string[];
  urls: { draft: string; read: string } | null;
  exit: string;
  rater: string;
}

const DRAFT_DELAY_MS = 400;

const config = pageConfig<Config>();
const form = new AnswerForm(config.scale);
const time = new ActiveTime();
const viewer = new CaseViewer(config.queue[0]!.pictures);
const outbox = openReadOutbox(localStorage, config.rater, { state: showSaveState, saved, refused });
const answered = new Set(outbox.keys);
let queue = config.queue;
let current: QueuedCase | undefined;
let draftTimer = 0;

const unanswered = () => queue.filter((one) => !answered.has(keyOf(one)));
const draftKey = (queued: QueuedCase) => `oralsite.draft.${keyOf(queued)}`;
const answers = (queued: QueuedCase) => ({
  ...form.read(),
  seconds: time.seconds(),
  aided: Boolean(queued.aid),
  threshold: queued.aid?.threshold,
});

function showNext(): void {
  current = unanswered()[0];
  element("#feedback").hidden = true;
  form.element.hidden = false;
  form.enable(Boolean(current));
  if (!current) {
    if (!outbox.keys.length && element("#refused").hidden) location.assign(config.exit);
    return;
  }
  const draft = JSON.parse(localStorage.getItem(draftKey(current)) ?? "null") ?? current.draft;
  showCaseDetails(current);
  form.fill(draft);
  time.restart(draft?.seconds ?? 0);
  viewer.show(current.pictures, current.aid?.heatUrls);
  viewer.focus();
  preloadUpcoming();
}

function preloadUpcoming(): void {
  viewer.preload(unanswered().filter((one) => one !== current).map((one) => one.pictures));
}

function showSaveState(state: SaveState): void {
  element("#unsent").hidden = state === "saved" || state === "saving";
  element("#sign-in").hidden = state !== "signedOut";
}

function saved(key: string, reply: Reply): void {
  queue = reply.queue.map((one) => (current && keyOf(one) === keyOf(current) ? current : one));
  if (current && keyOf(current) !== key) return preloadUpcoming();
  if (!current || reply.reference === undefined) return showNext();
  showText("#feedback p", { answer: form.chosenText(), reference: reply.reference });
  element("#feedback").hidden = false;
  form.element.hidden = true;
  element("#continue").focus();
}

function refused(key: string, why: string): void {
  Object.assign(element("#refused"), { textContent: why, hidden: false });
  if (!current || keyOf(current) === key) showNext();
}

form.element.addEventListener("input", () => {
  const queued = current;
  if (!queued || !config.urls) return;
  const [url, draft] = [fill(config.urls.draft, { id: queued.id }), answers(queued)];
  localStorage.setItem(draftKey(queued), JSON.stringify(draft));
  clearTimeout(draftTimer);
  // The copy on this device stands in for a draft that does not arrive.
  draftTimer = window.setTimeout(() => api("PUT", url, draft).catch(() => undefined), DRAFT_DELAY_MS);
});

form.element.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!current || answered.has(keyOf(current))) return;
  clearTimeout(draftTimer);
  if (config.urls) {
    const url = fill(config.urls.read, { id: current.id });
    outbox.put(keyOf(current), { url, body: answers(current), at: Date.now() });
  }
  answered.add(keyOf(current));
  localStorage.removeItem(draftKey(current));
  element("#refused").hidden = true;
  if (current.awaitsReply) form.enable(false);
  else showNext();
});

element("#continue").addEventListener("click", showNext);
window.addEventListener("beforeunload", (event) => outbox.keys.length && event.preventDefault());
bindKeys();
showNext();
void outbox.flush();
