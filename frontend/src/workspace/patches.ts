// The patches that training would take. The server finds them, with the code that training uses.
import { getCenter } from "ol/extent";
import MultiPoint from "ol/geom/MultiPoint";
import MultiPolygon from "ol/geom/MultiPolygon";
import { fromExtent } from "ol/geom/Polygon";
import { Stroke, Style } from "ol/style";
import { api } from "../api";
import { batched, element, fill } from "../dom";
import { boxToExtent, type Outline, type Point } from "../viewer/frame";
import { caption } from "./caption";
import { Proposal } from "./proposal";
import { connectSettings } from "./settings";
import { DASHED, dot, type Mark, Sketch } from "./sketch";
import type { Workspace } from "./tools/tool";

// As MAX_OUTLINES in annotations/api/assists.py.
const OUTLINES_A_REQUEST = 200;
const EDGES = [
  new Style({ stroke: new Stroke({ color: "#0006", width: 2.5 }) }),
  new Style({ stroke: new Stroke({ color: "#fff", width: 1 }), zIndex: 1 }),
];

interface Patches {
  size: number;
  corners: WeakMap<Outline, Point[]>;
}

export function connectPatches({ viewer: { map }, store, regions }: Workspace): void {
  const section = element<HTMLDetailsElement>("#patches");
  const texts = section.dataset;
  const sketch = new Sketch(map, 4);
  const polygons = () => store.present.filter(({ id, kind }) => kind === "polygon" && regions.isShown(id));
  // Kept until the settings change, so that an edit sends only the polygon that it changed.
  let known: Patches["corners"] = new WeakMap();
  const settings = connectSettings<"size" | "stride" | "share">(section, () => {
    known = new WeakMap();
    proposal.refresh();
  });

  async function find(): Promise<Patches> {
    const [corners, rule] = [known, { ...settings }];
    const missing = polygons().flatMap(({ geometry }) => (corners.has(geometry) ? [] : [geometry]));
    while (missing.length) {
      const outlines = missing.splice(0, OUTLINES_A_REQUEST);
      const answer = await api<{ corners: Point[][] }>("POST", texts.url!, { outlines, ...rule });
      outlines.forEach((outline, index) => corners.set(outline, answer.corners[index]!));
    }
    return { size: rule.size, corners };
  }

  function show(): void {
    const outcome = element(".outcome", section);
    if (!proposal.answer) {
      outcome.textContent = "";
      return sketch.show();
    }
    const { size, corners } = proposal.answer;
    const marks: Mark[] = [];
    const counts = { patches: 0, small: 0 };
    for (const { id, geometry, label } of polygons()) {
      const squares = (corners.get(geometry) ?? []).map(([x, y]) => boxToExtent({ x: x!, y: y!, width: size, height: size }));
      counts.patches += squares.length;
      if (squares.length) {
        marks.push([new MultiPolygon(squares.map(fromExtent)), EDGES]);
        marks.push([new MultiPoint(squares.map(getCenter)), dot(3, regions.colour(label))]);
      } else {
        counts.small++;
        marks.push([regions.shape(id), DASHED], caption(texts.tooSmall!, getCenter(regions.shape(id).getExtent())));
      }
    }
    sketch.show(...marks);
    outcome.textContent = marks.length ? fill(texts.counts!, counts) : texts.none!;
  }

  const proposal = new Proposal(element(".proposal-status", section), () => (section.open ? find() : undefined), show);
  const follow = batched(() => section.open && proposal.refresh());
  store.onChange(follow);
  regions.layer.on(["change", "change:visible"], follow);
  section.ontoggle = () => {
    proposal.reset();
    if (section.open) section.scrollIntoView({ block: "nearest" });
  };
}
