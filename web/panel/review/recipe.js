/** How a picture was made, in words. */

import { el } from "../widgets/dom.js";

/** @import { Picture } from "../types.js" */

/**
 * What is known, by label. A setting that is not listed here goes under its own name.
 * @param {Picture} picture
 */
function facts({ seed_text, settings }) {
  const {
    width,
    height,
    batch_index,
    batch_size,
    model,
    loras,
    sampler,
    scheduler,
    steps,
    cfg,
    denoise,
    negative,
    ...others
  } = settings;
  const named = /** @type {{name: string, strength?: number | null}[]} */ (loras ?? []);
  const rows = {
    Seed: seed_text,
    "In batch": Number(batch_size) > 1 ? `${Number(batch_index) + 1} of ${batch_size}` : "",
    Size: width && height ? `${width} × ${height}` : "",
    Model: model,
    LoRAs: named.map(({ name, strength }) => (strength == null ? name : `${name} at ${strength}`)).join(", "),
    Sampler: sampler,
    Scheduler: scheduler,
    Steps: steps,
    CFG: cfg,
    Denoise: denoise,
    ...others,
    Negative: negative,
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
