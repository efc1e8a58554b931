import { el, svg } from "../widgets/dom.js";

/** @import { TrendPoint } from "../types.js" */

/**
 * The mean rating over runs. They are evenly spaced, since an import leaves a long gap in their numbers.
 * @param {TrendPoint[]} points
 */
export function chart(points) {
  if (points.length < 2) return null;
  const [first, last] = [points[0], points[points.length - 1]];
  const x = (/** @type {number} */ at) => `${6 + (92 * at) / (points.length - 1)}%`;
  const y = (/** @type {number} */ stars) => 8 + (5 - stars) * 11;
  const scale = [1, 3, 5].flatMap((stars) => [
    svg("line", { class: "sm-rule", x1: "6%", x2: "98%", y1: y(stars), y2: y(stars) }),
    svg("text", { x: 0, y: y(stars) + 4 }, `${stars}★`),
  ]);
  const lines = points.slice(1).map((point, at) => {
    return svg("line", { x1: x(at), y1: y(points[at].mean), x2: x(at + 1), y2: y(point.mean) });
  });
  const dots = points.map((point, at) => {
    const runs =
      point.first_run === point.last_run ? `Run ${point.last_run}` : `Runs ${point.first_run}–${point.last_run}`;
    const title = svg("title", {}, `${runs}: ${point.mean.toFixed(1)} stars`);
    return svg("circle", { cx: x(at), cy: y(point.mean), r: points.length > 40 ? 1.5 : 2.5 }, title);
  });
  const label =
    `Mean rating over runs: from ${first.mean.toFixed(1)} at run ${first.first_run} ` +
    `to ${last.mean.toFixed(1)} at run ${last.last_run}`;
  return el(
    "div",
    { class: "sm-chart", role: "img", "aria-label": label },
    svg("svg", {}, ...scale, ...lines, ...dots),
  );
}
