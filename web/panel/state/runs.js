/** What can be rated in a run, and what an edit does to it. */

import { sameSession } from "./client.js";

/** @import { Edit, Fields, Part, Picture, Prompt, Spot } from "../types.js" */
/** @typedef {Spot & {prompt: Prompt, shown: Picture | undefined}} Item A picture, or a prompt that has none. */

/**
 * @param {Prompt[]} prompts
 * @returns {Item[]}
 */
export function itemsOf(prompts) {
  return prompts.flatMap((prompt) =>
    (prompt.pictures.length ? prompt.pictures : [undefined]).map((shown) => {
      return { number: prompt.number, picture: shown?.number ?? null, prompt, shown };
    }),
  );
}

/** @param {Item} item */
export function isJudged({ prompt, shown }) {
  return Boolean(shown ? shown.rating || shown.flawed : prompt.rating);
}

/**
 * Negative if the first comes earlier in its run, zero if they are the same.
 * @param {Spot} first
 * @param {Spot} second
 */
export function compare(first, second) {
  return first.number - second.number || (first.picture ?? -1) - (second.picture ?? -1);
}

/**
 * The nearest item after a spot, or before it. The spot itself may have been deleted.
 * @param {Item[]} items
 * @param {Spot} spot
 * @param {number} way 1 or -1.
 */
export function beside(items, spot, way) {
  return items.filter((item) => compare(item, spot) * way > 0).at(way > 0 ? 0 : -1);
}

/**
 * Numbers start again after a reset, and runs written by the earlier packs have no id.
 * @param {{run: number, run_id: string} | null} run
 */
export function runKey(run) {
  return run ? `${run.run} ${run.run_id}` : "";
}

/**
 * @param {{session: string, identity?: string}} first
 * @param {{session: string, identity?: string}} second
 */
export function ofOneSession(first, second) {
  if (first.identity && second.identity) return first.identity === second.identity;
  return sameSession(first.session, second.session);
}

/**
 * The run as it will be once the server has applied an edit.
 * @template {Part} R
 * @param {R} run
 * @param {Edit} edit
 * @returns {R}
 */
export function edited(run, edit) {
  if (edit.run !== run.run || edit.runId !== run.run_id || !ofOneSession(edit, run)) return run;
  return { ...run, prompts: run.prompts.map((one) => (one.number === edit.prompt ? changed(one, edit.fields) : one)) };
}

/**
 * @param {Prompt} prompt
 * @param {Fields} fields
 * @returns {Prompt}
 */
function changed(prompt, { rating, seen, pictures: verdicts, notes = prompt.notes, best_image = prompt.best_image }) {
  const pictures = prompt.pictures.map((picture) => {
    const included = rating !== undefined && (seen?.includes(picture.number) ?? !picture.flawed);
    return { ...picture, ...(included && { rating, flawed: false }), ...verdicts?.[picture.number] };
  });
  const own = rating ?? (prompt.pictures.some((picture) => picture.rating) ? 0 : prompt.rating);
  const best = Math.max(0, ...pictures.map((picture) => picture.rating));
  return { ...prompt, pictures, notes, best_image, rating: best || own };
}
