import { amendStep } from "./steps.js";

/** @import { App, Tab } from "../../types/comfy.js" */
/** @import { Graph, SavedGraph } from "../../types/graph.js" */
/** @import { Names } from "./names.js" */
/** @typedef {[from: string, to: string]} Rename */

/** Written into an undo step, since newer front ends restore a copy of it. */
const MISSED = "session_memory_renames";

/**
 * Carries a rename to the open workflow at once, and to the other tabs and to undo steps when they are shown. Only what
 * existed at the time follows it, and only once, so the old name is free to be used again.
 */
export class Renames {
  #app;
  #graph;
  #names;
  /** @type {WeakMap<Tab, Rename[]>} */
  #missed = new WeakMap();

  /**
   * @param {App} app
   * @param {() => Graph} graph
   * @param {Names} names
   */
  constructor(app, graph, names) {
    this.#app = app;
    this.#graph = graph;
    this.#names = names;
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  apply(from, to) {
    this.catchUp();
    this.#names.rename(from, to);
    const { openWorkflows, activeWorkflow } = this.#app.extensionManager.workflow;
    for (const tab of openWorkflows) {
      if (tab !== activeWorkflow) this.#missed.set(tab, [...(this.#missed.get(tab) ?? []), [from, to]]);
      for (const step of steps(tab)) step.extra = { ...step.extra, [MISSED]: [...missedBy(step), [from, to]] };
    }
  }

  /** Apply what the graph on show has missed. */
  catchUp() {
    const tab = this.#app.extensionManager.workflow.activeWorkflow;
    const tracker = tab?.changeTracker;
    // While a workflow loads, the graph is already the new tab's and the active tab still the old one.
    if (!tracker || tracker.activeState.id !== this.#graph().id) return;
    const renames = this.#missed.get(tab) ?? missedBy(tracker.activeState);
    if (!renames.length) return;
    this.#missed.delete(tab);
    delete this.#graph().extra[MISSED];
    for (const [from, to] of renames) this.#names.rename(from, to);
    // As an undo step of its own, this would be undone and made again for ever.
    amendStep(tracker, this.#graph());
  }
}

/**
 * @param {SavedGraph} step
 * @returns {Rename[]}
 */
function missedBy(step) {
  const renames = step.extra?.[MISSED];
  return Array.isArray(renames) ? renames : [];
}

/** @param {Tab} tab */
function steps({ changeTracker: tracker }) {
  return tracker ? [tracker.activeState, ...tracker.undoQueue, ...tracker.redoQueue] : [];
}
