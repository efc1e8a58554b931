import { everyNode } from "./graph.js";

/** @import { App, Tab } from "../../types/comfy.js" */
/** @import { Accepted, Graph } from "../../types/graph.js" */
/** @typedef {import("./graph.js").Found & {texts: string[]}} Flagged */
/** @typedef {{texts: string[], kind?: string}} Entry After an undo, another kind of node may be given the same id. */

/** What the server has found wrong with nodes. It gives only their ids, so each belongs to the tab that queued the job. */
export class Problems {
  #app;
  #graph;
  /** @type {WeakMap<Tab, Map<string, Entry>>} */
  #found = new WeakMap();
  /** @type {Map<string, Tab>} */
  #queuedBy = new Map();
  /** @type {Promise<unknown>} A quick job is heard from before the server has answered with its id. */
  #sending = Promise.resolve();
  #running = "";

  /**
   * @param {App} app
   * @param {() => Graph} graph
   */
  constructor(app, graph) {
    this.#app = app;
    this.#graph = graph;
  }

  get #tab() {
    return this.#app.extensionManager.workflow.activeWorkflow;
  }

  /** @returns {Flagged[]} Those of the nodes that run in the workflow on show. */
  flagged() {
    const entries = this.#tab && this.#found.get(this.#tab);
    // While a workflow loads, the graph is already the new tab's and the active tab still the old one.
    if (!entries?.size || this.#tab?.changeTracker?.activeState.id !== this.#graph().id) return [];
    return [...everyNode(this.#graph())].flatMap((found) => {
      const entry = entries.get(found.id);
      if (!entry || [found.node, ...found.around].some(({ mode }) => mode !== 0)) return [];
      entry.kind ??= found.node.type;
      return entry.kind === found.node.type ? [{ ...found, texts: entry.texts }] : [];
    });
  }

  /** @param {string} node */
  dismiss(node) {
    if (this.#tab) this.#found.get(this.#tab)?.delete(node);
  }

  /** @param {Promise<Accepted>} answer */
  queued(answer) {
    const tab = this.#tab;
    const noted = answer.then(({ prompt_id: job }) => tab && this.#queuedBy.set(job, tab));
    this.#sending = Promise.allSettled([this.#sending, noted]).then(() => undefined);
  }

  /** @param {string} job */
  started(job) {
    this.ended();
    this.#running = job;
  }

  /** Whatever is heard before the next start comes from a script's job, or from another browser's. */
  ended() {
    const job = this.#running;
    this.#running = "";
    this.#sending.then(() => this.#queuedBy.delete(job));
  }

  /**
   * Returns whether this is news for the workflow on show.
   * @param {string} node
   * @param {string[]} texts
   */
  async checked(node, texts) {
    const job = this.#running;
    await this.#sending;
    const tab = this.#queuedBy.get(job);
    if (!tab) return false;
    const found = this.#found.get(tab) ?? new Map();
    const before = found.get(node)?.texts;
    this.#found.set(tab, found);
    if (texts.length) found.set(node, { texts });
    else found.delete(node);
    return tab === this.#tab && String(before) !== String(texts);
  }
}
