/** How a picture was made, in words. */

import { el } from "../widgets/dom.js";

/** @import { Picture } from "../types.js" */

/** In the order shown. Any other setting follows, under its own name. */
const LABELS = {
  model: "Model",
  loras: "LoRAs",
  sampler: "Sampler",
  scheduler: "Scheduler",
  steps: "Steps",
  cfg: "CFG",
  denoise: "Denoise",
  later_passes: "Later passes",
  negative: "Negative",
};

/**
 * What is known, by label.
 * @param {Picture} picture
 */
function facts({ seed_text, settings }) {
  const { width, height, batch_index, batch_size, ...others } = settings;
  const loras = /** @type {{name: string, strength?: number}[]} */ (others.loras ?? []);
  others.loras = loras.map(({ name, strength }) => (strength == null ? name : `${name} at ${strength}`)).join(", ");
  const rows = {
    Seed: seed_text,
    "In batch": Number(batch_size) > 1 ? `${Number(batch_index) + 1} of ${batch_size}` : "",
    Size: width && height ? `${width} × ${height}` : "",
    ...Object.fromEntries(Object.entries(LABELS).map(([key, label]) => [label, others[key]])),
    ...Object.fromEntries(Object.entries(others).filter(([key]) => !(key in LABELS))),
  };
  const known = Object.entries(rows).filter(([, value]) => (value ?? "") !== "");
  return new Map(known.map(([label, value]) => [label, typeof value === "string" ? value : JSON.stringify(value)]));
}

/**
 * @param {Picture} picture
 * @param {Picture} [other] The one beside it. What differs is marked, as is what only the other has.
 */
export function recipe(picture, other) {
  const [ours, theirs] = [facts(picture), facts(other ?? picture)];
  return [...new Set([...ours.keys(), ...theirs.keys()])].map((label) => {
    const value = ours.get(label) ?? "—";
    const differs = ours.get(label) !== theirs.get(label);
    return el("div", {}, el("dt", {}, label), el("dd", {}, differs ? el("mark", {}, value) : value));
  });
}
