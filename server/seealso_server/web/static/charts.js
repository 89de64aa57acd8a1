// Charts in SVG. Their colours come from the style sheet, so they follow light and dark.

import { h, svg } from "./dom.js";
import { number, percent, say } from "./language.js";
import { bar } from "./parts.js";

const SIDE = 280;
const [LEFT, TOP, RIGHT, BOTTOM] = [52, 10, 20, 44];
const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** `curves` is a list of `[model, points]`, a point being the false and the true positive rate. */
export function rocChart(curves) {
  const x = (share) => LEFT + SIDE * share;
  const y = (share) => TOP + SIDE * (1 - share);
  const tick = (share) => [
    svg("path.grid", { d: `M${x(0)} ${y(share)}H${x(1)}M${x(share)} ${y(0)}V${y(1)}` }),
    svg("text", { x: x(0) - 6, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
    svg("text", { x: x(share), y: y(0) + 16, "text-anchor": "middle" }, percent(share)),
  ];
  const curve = ([model, points]) =>
    svg(`polyline.curve.${model}`, { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") });
  const viewBox = `0 0 ${LEFT + SIDE + RIGHT} ${TOP + SIDE + BOTTOM}`;
  return svg(
    "svg.chart",
    { viewBox, role: "img", "aria-label": say.health.roc },
    TICKS.map(tick),
    svg("text", { x: x(0.5), y: y(0) + 37, "text-anchor": "middle" }, say.health.falsePositives),
    svg(
      "text",
      { transform: `translate(11 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" },
      say.health.truePositives,
    ),
    curves.map(curve).reverse(),
  );
}

/** A piece of the model's curve, for a legend. Dashes tell the curves apart without colour. */
export function swatch(model) {
  return svg(
    "svg.swatch",
    { viewBox: "0 0 24 8", "aria-hidden": "true" },
    svg(`path.curve.${model}`, { d: "M0 4H24" }),
  );
}

/** Rows of `[label, value]` as a table with a bar in each row. `full` fills a bar. */
export function barTable(headers, rows, format = number, full = 0) {
  const most = Math.max(full, ...rows.map(([, value]) => value)) || 1;
  const row = ([label, value]) =>
    h(
      "tr",
      h("th", { scope: "row" }, label),
      h("td", h("span.score", bar(value / most), h("span", format(value)))),
    );
  return h(
    "table.bars",
    h(
      "thead",
      h(
        "tr",
        headers.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", rows.map(row)),
  );
}
