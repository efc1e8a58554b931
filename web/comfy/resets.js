import { everyNode, setWidget, sourceWidget, trail } from "./graph.js";
import { reached } from "./jobs.js";
import { CONTEXT_MANAGER, READER } from "./kinds.js";

/** @import { Accepted, ApiGraph, Graph, GraphNode, SavedGraph } from "../../types/graph.js" */
/** @import { Found } from "./graph.js" */
/** @typedef {Found & {name: string}} Switch */

const SWITCHES = new Map([
  [READER, "reset_session"],
  [CONTEXT_MANAGER, "force_reset"],
]);

/**
 * A reset is on only from the moment that the artist switches it on until the one job that spends it. Whatever is
 * saved, exported, loaded or pasted has it off.
 */
export class Resets {
  #graph;
  /** @type {WeakSet<Graph | GraphNode>} */
  #met = new WeakSet();
  /** @type {Graph | undefined} */
  #shown;

  /** @param {() => Graph} graph */
  constructor(graph) {
    this.#graph = graph;
  }

  /** Take charge of the graph and the nodes that are new since the last call. */
  meet() {
    const graph = this.#graph();
    if (!this.#met.has(graph)) {
      const theirs = graph.onSerialize;
      graph.onSerialize = (saved) => {
        theirs?.call(graph, saved);
        for (const found of switches(graph)) saveAsOff(found, graph, saved);
      };
    }
    // Newer front ends keep each tab's graph alive, and show it again without loading it.
    const arrivals = switches(graph).filter(({ node }) => graph !== this.#shown || !this.#met.has(node));
    this.#shown = graph;
    arrivals.forEach(switchOff);
    for (const met of [graph, ...arrivals.map(({ node }) => node)]) this.#met.add(met);
  }

  switchAllOff() {
    switches(this.#graph()).forEach(switchOff);
  }

  /**
   * For an export, which a script may queue any number of times.
   * @param {ApiGraph} job
   */
  leaveOut(job) {
    for (const { id, name } of this.#armedIn(job)) job[id].inputs[name] = false;
  }

  /**
   * Put into a job the resets of the nodes that it runs, and switch them off once the server has taken it.
   * @param {ApiGraph} job
   * @param {string[]} targets
   * @param {() => Promise<Accepted>} send
   */
  async spend(job, targets, send) {
    const asked = reached(job, targets);
    const carried = this.#armedIn(job).filter(({ id }) => asked.has(id));
    for (const { id, name } of carried) job[id].inputs[name] = true;
    const answer = await send();
    // The server takes a job without those of its outputs that fail validation.
    const refused = Object.values(answer.node_errors ?? {}).flatMap((error) => error.dependent_outputs);
    const accepted = targets.filter((id) => !refused.includes(id));
    const running = reached(job, accepted);
    carried.filter(({ id }) => running.has(id)).forEach(switchOff);
    return answer;
  }

  /** @param {ApiGraph} job */
  #armedIn(job) {
    return switches(this.#graph()).filter(
      (found) => job[found.id]?.class_type === found.node.type && sourceWidget(found, found.name)?.value === true,
    );
  }
}

/**
 * @param {Graph} graph
 * @returns {Switch[]}
 */
function switches(graph) {
  return [...everyNode(graph)].flatMap((found) => {
    const name = SWITCHES.get(found.node.type);
    return name ? [{ ...found, name }] : [];
  });
}

/** @param {Switch} found */
function widgetsOn({ node, name, around }) {
  return trail(node, name, around).flatMap(({ node, widget }) => (widget?.value === true ? [{ node, widget }] : []));
}

/** @param {Switch} found */
function switchOff(found) {
  for (const { node, widget } of widgetsOn(found)) {
    setWidget(widget, false);
    node.graph?.setDirtyCanvas(true);
  }
}

/**
 * @param {Switch} found
 * @param {Graph} top
 * @param {SavedGraph} saved
 */
function saveAsOff(found, top, saved) {
  for (const { node, widget } of widgetsOn(found)) {
    const home = node.graph === top ? saved : saved.definitions?.subgraphs?.find(({ id }) => id === node.graph?.id);
    const savedNode = home?.nodes.find(({ id }) => String(id) === String(node.id));
    const place = node.widgets?.findIndex(({ name }) => name === widget.name) ?? -1;
    if (savedNode?.widgets_values?.[place] === true) savedNode.widgets_values[place] = false;
    if (savedNode?.widgets_values_named) savedNode.widgets_values_named[widget.name] = false;
  }
}
