import { expect, test, vi } from "vitest";
import { ApiError } from "../api";
import { Corrections } from "./corrections";
import type { Stroke, TissueState } from "./state";

const stroke: Stroke = { action: "add", geometry: { type: "Polygon", coordinates: [] } };

/** A server whose versions each hold a count of strokes. */
function slide() {
  const counts = [0];
  const state = () => ({ version: counts.length - 1, area_px: counts.at(-1) }) as TissueState;
  const server = { counts, failures: 0 };
  const corrections = new Corrections(state(), async (change) => {
    if (server.failures-- > 0) throw new TypeError("No connection");
    if (change.action === "restore" && change.base_version !== state().version) throw new ApiError(409, state());
    counts.push(change.action === "restore" ? counts[change.version]! : counts.at(-1)! + 1);
    return state();
  });
  return { server, corrections };
}

test("undo and redo take their turn behind strokes that are on their way", async () => {
  const { server, corrections } = slide();
  await Promise.all(([stroke, stroke, "undo", "undo", "undo", "redo"] as const).map((step) => corrections.make(step)));
  expect(server.counts).toEqual([0, 1, 2, 1, 0, 1]);
  await corrections.make(stroke);
  expect(corrections.canRedo).toBe(false);
});

test("undo stops at a change that was made elsewhere", async () => {
  const { server, corrections } = slide();
  await corrections.make(stroke);
  server.counts.push(10);
  for (const step of [stroke, "undo", "undo"] as const) await corrections.make(step);
  expect(corrections.state.area_px).toBe(10);
  server.counts.push(20);
  await corrections.make("redo");
  expect([corrections.state.area_px, corrections.canRedo]).toEqual([20, false]);
});

test("a stroke waits for the connection", async () => {
  vi.useFakeTimers();
  const { server, corrections } = slide();
  server.failures = 2;
  void corrections.make(stroke);
  await vi.advanceTimersByTimeAsync(100);
  expect([corrections.status, corrections.unsaved]).toEqual(["offline", [stroke]]);
  await vi.runAllTimersAsync();
  expect([corrections.status, server.counts]).toEqual(["saved", [0, 1]]);
  vi.useRealTimers();
});
