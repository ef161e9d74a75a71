import { expect, test } from "vitest";
import { newRegion } from "./region";
import { RegionStore } from "./store";

const drawn = () => newRegion("polygon", { type: "Polygon", coordinates: [] }, null);

test("a gesture that makes several regions is one step, and each step builds on the last version", () => {
  const saved = [];
  const store = new RegionStore((region) => saved.push([region.version, region.deleted]));
  store.edit(drawn(), drawn());
  store.undo();
  expect([store.present.length, store.canUndo]).toEqual([0, false]);
  store.redo();
  expect(store.present.length).toBe(2);
  expect(saved).toEqual([[0, false], [0, false], [1, true], [1, true], [2, false], [2, false]]);
});

test("a new edit ends redo", () => {
  const store = new RegionStore(() => {});
  store.edit(drawn());
  store.undo();
  store.edit(drawn());
  expect(store.canRedo).toBe(false);
});

test("undo leaves alone a region that someone else has changed since", () => {
  const [mine, shared] = [drawn(), drawn()];
  const store = new RegionStore(() => {});
  store.edit(mine, shared);
  store.receive({ ...shared, label: 3, version: 2 });
  store.undo();
  expect(store.present).toEqual([{ ...shared, label: 3, version: 2 }]);
});
