import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../api";
import { Outbox } from "./outbox";
import { newRegion } from "./region";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const region = newRegion("polygon", { type: "Polygon", coordinates: [] }, null);
const accept = async (change) => ({ ...change.region, version: change.region.version + 1 });

function memoryStorage() {
  const items = new Map();
  return {
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index],
    getItem: (key) => items.get(key),
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
}

function open(send, storage = memoryStorage()) {
  const events = { state: vi.fn(), saved: vi.fn(), refused: vi.fn(), held: vi.fn(), conflict: vi.fn() };
  return { outbox: new Outbox(storage, "draft.", send, events), events, storage };
}

test("a change made offline is sent by the next page, under the same id", async () => {
  const offline = vi.fn().mockRejectedValue(new TypeError("no network"));
  const first = open(offline);
  first.outbox.add("/a/", region);
  await vi.advanceTimersByTimeAsync(1);
  expect(first.events.state).toHaveBeenLastCalledWith("offline");

  const online = vi.fn(accept);
  await open(online, first.storage).outbox.flush();
  expect(online.mock.calls[0][0].id).toBe(offline.mock.calls[0][0].id);
  expect(first.storage.length).toBe(0);
});

test("after a conflict, later edits go to a copy and never overwrite the other version", async () => {
  const theirs = { ...region, version: 2 };
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(409, theirs));
  const { outbox, events } = open(send);
  outbox.add("/a/", { ...region, version: 1, label: 1 });
  outbox.add("/a/", { ...region, version: 2, label: 2 });
  await vi.runAllTimersAsync();

  expect(send).toHaveBeenCalledTimes(2);
  const copy = send.mock.calls[1][0].region;
  expect(copy).toMatchObject({ label: 2, version: 0 });
  expect(copy.id).not.toBe(region.id);
  expect(events.conflict.mock.calls[0][1]).toEqual(theirs);
});

test("a refused change does not take the next one with it", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(400, { detail: "No area." }));
  const { outbox, events } = open(send);
  outbox.add("/a/", { ...region, version: 1 });
  outbox.add("/a/", { ...region, version: 2, label: 7 });
  await vi.runAllTimersAsync();

  expect(events.refused.mock.calls[0][1]).toBe("No area.");
  expect(events.saved.mock.calls[0][1]).toMatchObject({ label: 7, version: 2 });
});

test("a change to a closed image is kept for later, and does not hold up other images", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(423, { detail: "In review." }));
  const { outbox, events, storage } = open(send);
  outbox.add("/a/", region);
  outbox.add("/b/", newRegion("polygon", region.geometry, null));
  await vi.runAllTimersAsync();
  expect(events.saved.mock.calls.map(([change]) => change.url)).toEqual(["/b/"]);
  expect(events.state).toHaveBeenLastCalledWith("held");

  const later = open(accept, storage);
  await later.outbox.flush();
  expect(later.events.saved.mock.calls.map(([change]) => change.url)).toEqual(["/a/"]);
});

test("with the browser's storage full, a change is still sent, and is at risk until then", async () => {
  const full = { ...memoryStorage(), setItem: () => { throw new DOMException("full", "QuotaExceededError"); } };
  const { outbox, events } = open(accept, full);
  outbox.add("/a/", region);
  expect(outbox.atRisk).toBe(true);
  await vi.runAllTimersAsync();
  expect([outbox.atRisk, events.saved.mock.calls.length]).toEqual([false, 1]);
});

test.each([401, 408, 429, 502])("a proxy's %i is no refusal: the change is sent again", async (status) => {
  const { outbox, events } = open(vi.fn(accept).mockRejectedValueOnce(new ApiError(status, "")));
  outbox.add("/a/", region);
  await vi.runAllTimersAsync();
  expect([events.refused.mock.calls.length, events.saved.mock.calls.length]).toEqual([0, 1]);
});

test("a save that gets no answer is soon shown as not saved", async () => {
  const { outbox, events } = open(() => new Promise(() => {}));
  outbox.add("/a/", region);
  await vi.advanceTimersByTimeAsync(4000);
  expect(events.state).toHaveBeenLastCalledWith("saving");
  await vi.advanceTimersByTimeAsync(2000);
  expect(events.state).toHaveBeenLastCalledWith("slow");
});
