/** Run queues whole batches. */

import { everyNode, sourceWidget } from "./graph.js";
import { reached, typedValue } from "./jobs.js";
import { EDITOR } from "./kinds.js";

/** @import { ApiGraph, Graph } from "../../types/graph.js" */

/** Batches of 49 and 50 end together only after 2,450 jobs, which nobody means by one press of Run. */
const MOST_IN_COMMON = 100;
/** The Editor refuses more. A primitive that is left on "randomize" gives trillions. */
const LARGEST_BATCH = 1000;

/** @param {Graph} graph */
export function mayHaveBatches(graph) {
  return [...everyNode(graph)].some(
    (found) => found.node.type === EDITOR && sourceWidget(found, "batch_count")?.value !== 1,
  );
}

/**
 * How many jobs to queue so that each Editor that runs gets whole batches.
 * @param {number} asked ComfyUI's count.
 * @param {ApiGraph} job
 * @param {string[]} targets
 * @returns {{count: number, warning?: string}}
 */
export function wholeBatches(asked, job, targets) {
  const sizes = [...reached(job, targets)]
    .filter((id) => job[id].class_type === EDITOR)
    .map((id) => Number(typedValue(job, id, "batch_count")))
    .filter((size) => Number.isInteger(size) && size > 1 && size <= LARGEST_BATCH);
  const largest = Math.max(1, ...sizes);
  const roundedTo = (/** @type {number} */ step) => Math.ceil(asked / step) * step;
  for (let step = largest; step <= Math.max(largest, MOST_IN_COMMON); step += largest) {
    if (sizes.every((size) => step % size === 0)) return { count: roundedTo(step) };
  }
  const warning =
    `The Feedback Editors have batch counts of ${sizes.join(" and ")}, so only the batches of ${largest} ` +
    "were queued whole. Give them the same batch_count.";
  return { count: roundedTo(largest), warning };
}
