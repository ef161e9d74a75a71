// Draws each element with `data-chart` from the page's specifications.
import { type ChartSpec, drawChart } from "../charts/draw";
import { pageConfig } from "../dom";

const specs = pageConfig<Record<string, ChartSpec>>();
const targets = [...document.querySelectorAll<HTMLElement>("[data-chart]")];
await Promise.all(targets.map((target) => drawChart(target, specs[target.dataset.chart!]!)));
