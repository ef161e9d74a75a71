import "./charts.css";
import embed, { type VisualizationSpec } from "vega-embed";
import { expressionInterpreter } from "vega-interpreter";

export type ChartSpec = VisualizationSpec;

/** Draw a Vega-Lite chart. These options avoid eval and injected styles, which the CSP forbids. */
export async function drawChart(target: HTMLElement, spec: ChartSpec): Promise<void> {
  await embed(target, spec, {
    ast: true,
    expr: expressionInterpreter,
    renderer: "svg",
    actions: false,
    defaultStyle: false,
    tooltip: { disableDefaultStyle: true },
  });
}
