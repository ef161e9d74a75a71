import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Loading, STALL_MS } from "./loading";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watching(parts, onScreen = true) {
  const loading = new Loading(onScreen, () => undefined);
  const ends = [];
  for (let part = 0; part < parts; part++) loading.watch(new Promise((resolve, reject) => ends.push({ resolve, reject })));
  const after = async (step, ms = 0) => {
    step();
    await vi.advanceTimersByTimeAsync(ms);
    loading.drawn();
    return loading.state;
  };
  return { loading, ends, after };
}

test("an empty viewer that has been drawn is not a loaded picture", async () => {
  expect(await watching(0).after(() => undefined)).toBe("loading");
});

test("a picture is loaded once every part has come, and one lost part fails it", async () => {
  const { loading, ends, after } = watching(2);
  expect([await after(ends[0].resolve), await after(ends[1].resolve)]).toEqual(["loading", "loaded"]);
  expect(await after(() => loading.watch(new Promise(() => undefined)))).toBe("loaded");
  expect(await after(() => loading.watch(Promise.reject(new Error("404"))))).toBe("failed");
});

test("slow parts are waited for, and one that hangs fails the picture until it comes", async () => {
  const { ends, after } = watching(3);
  expect(await after(() => undefined, STALL_MS - 1)).toBe("loading");
  expect(await after(ends[0].resolve, STALL_MS - 1)).toBe("loading");
  expect(await after(ends[1].resolve, STALL_MS)).toBe("failed");
  expect(await after(ends[2].resolve)).toBe("loaded");
});

test("only the picture on screen has to be drawn", async () => {
  const [shown, other] = [watching(1), watching(1, false)];
  for (const { ends } of [shown, other]) ends[0].resolve();
  await vi.advanceTimersByTimeAsync(0);
  expect([shown.loading.state, other.loading.state]).toEqual(["loading", "loaded"]);
});
