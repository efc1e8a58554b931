import { everyNode, setWidget, widgetOf } from "../graph.js";
import { amendStep, asOneStep } from "../steps.js";
import { bringIntoView, settled } from "../view.js";
import { putBeside } from "./places.js";
import { shapeOf, survey } from "./survey.js";
import { connect, connectLike, keepSubgraphValues } from "./wires.js";

/** @import { App } from "../../../types/comfy.js" */
/** @import { Graph, GraphNode, Plan } from "../../../types/graph.js" */
/** @import { Client } from "../../panel/state/client.js" */
/** @import { Placed } from "./wires.js" */
/** @typedef {{say(kind: "success" | "info" | "warn", text: string): void, openSidebar(on: GraphNode): void}} Page */

const PATIENCE_MS = 20_000;
/** Nodes 2.0 makes a node as large as its contents need, so room is left for that. */
const SIZES = /** @type {Record<string, [number, number] | undefined>} */ ({
  SessionMemory_Reader: [360, 600],
  SessionMemory_Writer: [360, 340],
  SessionMemory_PromptList: [300, 220],
});

/** "Add Session Memory". The server plans, with the reader that the Editor uses; this carries the plan out. */
export class Command {
  #app;
  #graph;
  #client;
  #page;
  /** A command that is given while another is at work takes its turn. */
  #last = Promise.resolve();
  entry = { id: "SessionMemory.Add", label: "Add Session Memory", icon: "pi pi-star", function: () => this.#run() };

  /**
   * @param {App} app
   * @param {() => Graph} graph
   * @param {Client} client
   * @param {Page} page
   */
  constructor(app, graph, client, page) {
    this.#app = app;
    this.#graph = graph;
    this.#client = client;
    this.#page = page;
  }

  /** The hook for this, getCanvasMenuItems, is not in every front end. */
  addToCanvasMenu() {
    const { canvas } = this.#app;
    const theirs = canvas.getExtraMenuOptions;
    canvas.getExtraMenuOptions = (...given) => [
      ...(theirs?.apply(canvas, given) ?? []),
      { content: this.entry.label, callback: () => void this.#run() },
    ];
  }

  #run() {
    return (this.#last = this.#last.then(() => this.#add()));
  }

  async #add() {
    try {
      const plan = await this.#plan();
      await this.#change(plan);
      const said = plan.wires.length ? [...plan.done, "Press Run, then 1 to 5."] : ["This workflow has it already."];
      const kind = plan.left_out.length ? "warn" : plan.wires.length ? "success" : "info";
      this.#page.say(kind, [...plan.left_out, ...said].join(" "));
    } catch (error) {
      this.#page.say("warn", `Nothing was added. ${error instanceof Error ? error.message : error}`);
    }
  }

  /** @returns {Promise<Plan>} */
  async #plan() {
    const { workflow } = this.#app.extensionManager;
    const [tab, shape, nodes] = [workflow.activeWorkflow, shapeOf(this.#graph()), survey(this.#graph())];
    const { output } = await this.#app.graphToPrompt();
    const plan = await this.#client.post("additions", { graph: output, ...nodes }, PATIENCE_MS);
    if (tab === workflow.activeWorkflow && shape === shapeOf(this.#graph())) return plan;
    throw new Error("The workflow changed meanwhile. Try again.");
  }

  /** @param {Plan} plan */
  async #change(plan) {
    const [{ workflow }, graph] = [this.#app.extensionManager, this.#graph()];
    const tracker = workflow.activeWorkflow?.changeTracker;
    if (!tracker) throw new Error("The workflow is still loading. Try again.");
    const editor = await asOneStep(tracker, () => carryOut(plan, graph));
    const steps = tracker.undoQueue.length;
    this.#page.openSidebar(editor);
    await bringIntoView(this.#app.canvas, editor);
    // Nodes 2.0 changes the size of a node when it first draws it.
    await settled();
    if (tracker === workflow.activeWorkflow?.changeTracker && steps === tracker.undoQueue.length)
      amendStep(tracker, graph);
  }
}

/**
 * @param {Plan} plan
 * @param {Graph} top
 * @returns {GraphNode} The Editor.
 */
function carryOut(plan, top) {
  /** @type {Record<string, Placed>} */
  const nodes = Object.fromEntries([...everyNode(top)].map((found) => [found.id, found]));
  for (const { id, kind, beside, inside, values } of plan.nodes) {
    const { node: neighbour, around } = nodes[beside];
    const [node, graph] = [LiteGraph.createNode(kind), (inside && neighbour.graph) || top];
    if (!node) throw new Error(`This ComfyUI has no ${kind} node.`);
    graph.add(node);
    node.setSize(SIZES[kind] ?? node.size);
    putBeside(node, graph, inside ? neighbour : (around.at(0) ?? neighbour), inside);
    for (const [name, value] of Object.entries(values)) {
      const widget = widgetOf(node, name);
      if (widget) setWidget(widget, value);
    }
    nodes[id] = { node, around: inside ? around : [] };
  }
  const restore = keepSubgraphValues(top);
  for (const { to, source, like } of plan.wires) {
    if (source) connect(nodes[source[0]], source[1], nodes[to[0]], to[1]);
    if (like) connectLike(nodes[like[0]], like[1], nodes[to[0]], to[1]);
  }
  restore();
  // The order is saved, and would otherwise change with the next job, as a step of its own.
  top.updateExecutionOrder();
  return nodes[plan.editor].node;
}
