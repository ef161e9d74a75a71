import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "../api";
import { memoryStorage } from "../memory-storage.test-helper";
import { UnsentChanges } from "./changes";
import { newRegion } from "./region";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const region = newRegion("polygon", { type: "Polygon", coordinates: [] }, null);
const accept = async (change) => ({ ...change.region, version: change.region.version + 1 });

function open(send, storage = memoryStorage()) {
  const events = { state: vi.fn(), saved: vi.fn(), refused: vi.fn(), held: vi.fn(), overtaken: vi.fn(), conflict: vi.fn() };
  return { changes: new UnsentChanges(storage, 7, send, events), events, storage };
}

test("a change made offline is sent by the next page, under the same id", async () => {
  const offline = vi.fn().mockRejectedValue(new TypeError("no network"));
  const first = open(offline);
  first.changes.add("/a/", region);
  await vi.advanceTimersByTimeAsync(1);
  expect(first.events.state).toHaveBeenLastCalledWith("offline");

  const online = vi.fn(accept);
  await open(online, first.storage).changes.outbox.flush();
  expect(online.mock.calls[0][0].id).toBe(offline.mock.calls[0][0].id);
  expect(first.storage.length).toBe(0);
});

test("after a conflict, later edits go to a copy and never overwrite the other version", async () => {
  const theirs = { ...region, version: 2 };
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(409, theirs));
  const { changes, events } = open(send);
  changes.add("/a/", { ...region, version: 1, label: 1 });
  changes.add("/a/", { ...region, version: 2, label: 2 });
  await vi.runAllTimersAsync();

  expect(send).toHaveBeenCalledTimes(2);
  const copy = send.mock.calls[1][0].region;
  expect(copy).toMatchObject({ label: 2, version: 0 });
  expect(copy.id).not.toBe(region.id);
  expect(events.conflict.mock.calls[0][1]).toEqual(theirs);
});

test("a refused change does not take the next one with it", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(400, { detail: "No area." }));
  const { changes, events } = open(send);
  changes.add("/a/", { ...region, version: 1 });
  changes.add("/a/", { ...region, version: 2, label: 7 });
  await vi.runAllTimersAsync();

  expect(events.refused.mock.calls[0][1]).toBe("No area.");
  expect(events.saved.mock.calls[0][1]).toMatchObject({ label: 7, version: 2 });
});

test("a change to a closed image is kept for later, and does not hold up other images", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(423, { detail: "In review." }));
  const { changes, events, storage } = open(send);
  changes.add("/a/", region);
  changes.add("/b/", newRegion("polygon", region.geometry, null));
  await vi.runAllTimersAsync();
  expect(events.saved.mock.calls.map(([change]) => change.url)).toEqual(["/b/"]);
  expect(events.state).toHaveBeenLastCalledWith("held");

  const later = open(accept, storage);
  await later.changes.outbox.flush();
  expect(later.events.saved.mock.calls.map(([change]) => change.url)).toEqual(["/a/"]);
});

test("changes that the first release left unsent go in their order, and another user's stay", async () => {
  const stored = (id, version, order) =>
    `{"id":"${id}","url":"/a/","region":{"id":"r","kind":"polygon","geometry":{"type":"Polygon","coordinates":[]},` +
    `"label":3,"deleted":false,"version":${version}},"page":"p","order":${order}}`;
  const storage = memoryStorage({
    "oralsite.draft.7.second": stored("second", 1, 1700000000002),
    "oralsite.draft.7.first": stored("first", 0, 1700000000001),
    "oralsite.draft.71.theirs": stored("theirs", 0, 1700000000000),
  });
  const send = vi.fn(accept);
  await open(send, storage).changes.outbox.flush();

  expect(send.mock.calls.map(([{ id, url, region }]) => [id, url, region.id, region.version])).toEqual([
    ["first", "/a/", "r", 0],
    ["second", "/a/", "r", 1],
  ]);
  expect([storage.length, storage.key(0)]).toEqual([1, "oralsite.draft.71.theirs"]);
});

test("a later edit of a held region waits with it, and discarding drops both", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(423, { detail: "In review." }));
  const { changes, storage } = open(send);
  changes.add("/a/", region);
  await vi.runAllTimersAsync();
  changes.add("/a/", { ...region, version: 1 });
  await vi.runAllTimersAsync();
  expect([send.mock.calls.length, storage.length]).toEqual([1, 2]);
  changes.outbox.discardHeld();
  expect(storage.length).toBe(0);
});

test("a change that review has overtaken waits, page after page, until its author insists", async () => {
  const [before, now] = ["assigned", "approved"].map((state) => ({ at: state, tasks: { 1: state } }));
  const send = vi.fn(async (change) => {
    if (change.seen.at !== now.at) throw new ApiError(412, { detail: "Approved.", image: 1, seen: now });
    return accept(change);
  });
  const first = open(send);
  first.changes.seen = before;
  first.changes.add("/a/", region);
  await vi.runAllTimersAsync();

  const { changes, events, storage } = open(send, first.storage);
  changes.seen = now;
  await changes.outbox.flush();
  changes.add("/a/", { ...region, version: 1 });
  await vi.runAllTimersAsync();
  expect([events.overtaken.mock.calls.length, events.saved.mock.calls.length]).toEqual([1, 0]);

  changes.insist("/a/", events.overtaken.mock.calls[0][1].seen);
  await vi.runAllTimersAsync();
  expect([events.saved.mock.calls.map(([, saved]) => saved.version), storage.length]).toEqual([[1, 2], 0]);
});

test("the copy that a conflict makes is as old as its change", async () => {
  const send = vi.fn(accept).mockRejectedValueOnce(new ApiError(409, { ...region, version: 2 }));
  const { changes } = open(send);
  const seen = { at: "then", tasks: {} };
  changes.add("/a/", { ...region, version: 1 }, "kept", seen);
  await vi.runAllTimersAsync();
  expect(send.mock.calls.map(([change]) => change.seen)).toEqual([seen, seen]);
});
