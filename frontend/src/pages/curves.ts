// Draws an experiment's learning curves, and again as they grow.
import { type ChartSpec, drawChart } from "../charts/draw";
import { element } from "../dom";

const MILLISECONDS_BETWEEN = 2000;
const target = element("#curves");
let drawn = "";

async function refresh(): Promise<void> {
  try {
    const response = await fetch(target.dataset.url!, { redirect: "error" });
    const text = await response.text();
    if (!response.ok || text === drawn) return;
    const { spec } = JSON.parse(text) as { spec: ChartSpec | null };
    if (spec) await drawChart(target, spec);
    drawn = text;
  } catch (error) {
    // A dropped connection only delays the next picture.
    if (!(error instanceof TypeError)) throw error;
  } finally {
    if ("live" in target.dataset) setTimeout(refresh, MILLISECONDS_BETWEEN);
  }
}

await refresh();
