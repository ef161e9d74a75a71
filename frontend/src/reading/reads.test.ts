import { beforeEach, expect, test, vi } from "vitest";
import { api, ApiError } from "../api";
import { memoryStorage } from "../memory-storage.test-helper";
import { openReadOutbox } from "./reads";

vi.mock("../api", async (original) => ({ ...(await original()), api: vi.fn() }));
beforeEach(() => void api.mockReset().mockResolvedValue({ queue: [] }));

const storedByFirstRelease = () =>
  memoryStorage({
    "oralsite.read/r1/b2.aided": '{"url":"/b2/read/","body":{"grade":"severe","aided":true},"at":1700000000009}',
    "oralsite.read/r1/a1.unaided": '{"url":"/a1/read/","body":{"grade":"mild","aided":false},"at":1700000000001}',
    "oralsite.read/r12/c3.unaided": '{"url":"/c3/read/","body":{"grade":"mild","aided":false},"at":1700000000000}',
  });

function open(storage) {
  const events = { state: vi.fn(), saved: vi.fn(), refused: vi.fn() };
  return { outbox: openReadOutbox(storage, "r1", events), events };
}

test("the reads that the first release left unsent go oldest first, and another rater's stay", async () => {
  const storage = storedByFirstRelease();
  const { outbox, events } = open(storage);
  expect(outbox.keys).toEqual(["a1.unaided", "b2.aided"]);
  await outbox.flush();

  expect(api.mock.calls.map((call) => call.slice(0, 3))).toEqual([
    ["POST", "/a1/read/", { grade: "mild", aided: false }],
    ["POST", "/b2/read/", { grade: "severe", aided: true }],
  ]);
  expect(events.saved.mock.calls.map(([key]) => key)).toEqual(["a1.unaided", "b2.aided"]);
  expect([storage.length, storage.key(0)]).toEqual([1, "oralsite.read/r12/c3.unaided"]);
});

test.each([400, 404, 409])("a read refused with %i is reported and dropped, and the next is sent", async (status) => {
  api.mockRejectedValueOnce(new ApiError(status, { detail: "The study has been closed." }));
  const { outbox, events } = open(storedByFirstRelease());
  await outbox.flush();
  expect(events.refused.mock.calls).toEqual([["a1.unaided", "The study has been closed."]]);
  expect([events.saved.mock.calls.map(([key]) => key), outbox.keys]).toEqual([["b2.aided"], []]);
});
