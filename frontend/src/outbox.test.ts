import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "./api";
import { memoryStorage } from "./memory-storage.test-helper";
import { Outbox } from "./outbox";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const accept = async () => "taken";

function open(send, storage = memoryStorage()) {
  const events = { onState: vi.fn(), onSaved: vi.fn(), onRefused: vi.fn() };
  return { outbox: new Outbox({ storage, prefix: "work.", order: (entry) => entry, send, ...events }), events, storage };
}

test("with the browser's storage full, an entry is still sent, and is at risk until then", async () => {
  const full = { ...memoryStorage(), setItem: () => { throw new DOMException("full", "QuotaExceededError"); } };
  const { outbox, events } = open(accept, full);
  outbox.put("a", 1);
  expect(outbox.atRisk).toBe(true);
  await vi.runAllTimersAsync();
  expect([outbox.atRisk, events.onSaved.mock.calls]).toEqual([false, [["a", 1, "taken"]]]);
});

test.each([
  [401, "signedOut"],
  [403, "signedOut"],
  [408, "offline"],
  [429, "offline"],
  [502, "offline"],
])("a %i is no refusal: the entry is kept as %s, and sent again", async (status, state) => {
  const { outbox, events, storage } = open(vi.fn(accept).mockRejectedValueOnce(new ApiError(status, "")));
  outbox.put("a", 1);
  await vi.advanceTimersByTimeAsync(1);
  expect([events.onState.mock.lastCall, storage.length]).toEqual([[state], 1]);
  await vi.runAllTimersAsync();
  expect([events.onRefused.mock.calls.length, events.onSaved.mock.calls.length, storage.length]).toEqual([0, 1, 0]);
});

test("an entry that gets no answer is soon shown as not saved", async () => {
  const { outbox, events } = open(() => new Promise(() => {}));
  outbox.put("a", 1);
  await vi.advanceTimersByTimeAsync(4000);
  expect(events.onState).toHaveBeenLastCalledWith("saving");
  await vi.advanceTimersByTimeAsync(2000);
  expect(events.onState).toHaveBeenLastCalledWith("slow");
});
