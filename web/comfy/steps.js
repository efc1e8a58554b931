/** Steps for ComfyUI's Undo. */

/** @import { Tracker } from "../../types/comfy.js" */
/** @import { Graph } from "../../types/graph.js" */

/**
 * Make a change as one step, which is undone at once if the change fails.
 * @template Result
 * @param {Tracker} tracker
 * @param {() => Result} change It must not wait: soon after each step, ComfyUI adds whatever has happened since to it.
 */
export async function asOneStep(tracker, change) {
  // An edit that ComfyUI has not noticed yet is a step of its own.
  tracker.beforeChange();
  tracker.afterChange();
  const before = tracker.activeState;
  tracker.beforeChange();
  try {
    const result = change();
    tracker.afterChange();
    return result;
  } catch (error) {
    tracker.afterChange();
    if (tracker.activeState !== before) await tracker.undo();
    tracker.redoQueue.length = 0;
    throw error;
  }
}

/**
 * Make whatever has changed since the last step a part of it.
 * @param {Tracker} tracker
 * @param {Graph} graph
 */
export function amendStep(tracker, graph) {
  tracker.activeState = JSON.parse(JSON.stringify(graph.serialize()));
  tracker.updateModified();
}
