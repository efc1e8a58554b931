/** What the pack shows on its nodes: the panel, the session picker, and the context file's path. */

import { Panel } from "../panel/panel.js";
import { Sessions } from "../panel/sessions/sessions.js";
import { openTrash } from "../panel/sessions/trash.js";
import { el } from "../panel/widgets/dom.js";
import { addButton, Elements } from "./elements.js";
import { everyNode, locate } from "./graph.js";
import { CONTEXT_MANAGER, EDITOR, SESSION_NODES } from "./kinds.js";

/** @import { Graph, GraphNode } from "../../types/graph.js" */
/** @import { Workspace } from "../panel/state/workspace.js" */
/** @import { Surroundings } from "../panel/types.js" */
/** @import { Names } from "./names.js" */

/** @type {[number, number]} */
const EDITOR_SIZE = [600, 1030];
const LEAST_PANEL_HEIGHT = 340;

export class Nodes {
  #workspace;
  #graph;
  #names;
  #surroundings;
  #elements = new Elements();
  /** @type {WeakMap<GraphNode, Panel>} */
  #panels = new WeakMap();

  /**
   * @param {Workspace} workspace
   * @param {() => Graph} graph
   * @param {Names} names
   * @param {Omit<Surroundings, "choose">} surroundings
   */
  constructor(workspace, graph, names, surroundings) {
    this.#workspace = workspace;
    this.#graph = graph;
    this.#names = names;
    this.#surroundings = surroundings;
  }

  /** @param {GraphNode} node */
  equip(node) {
    const kind = node.comfyClass ?? "";
    if (kind === CONTEXT_MANAGER) this.#addPath(node);
    if (!SESSION_NODES.includes(kind)) return;
    this.#names.start(node);
    if (kind === EDITOR) this.#addPanel(node);
    else this.#addPicker(node);
  }

  /** @param {GraphNode} node */
  #addPanel(node) {
    const root = el("div");
    const holder = el("div", { "data-capture-wheel": "true" }, root);
    Object.assign(holder.style, { position: "relative", flex: "1", minHeight: `${LEAST_PANEL_HEIGHT}px` });
    // In Nodes 2.0 a press that reaches the node starts to drag it, and takes the click and the focus.
    root.addEventListener("pointerdown", (event) => event.button === 0 && event.stopPropagation());
    this.#panels.set(node, new Panel(root, this.#workspace, this.#surroundingsOf(node)));
    this.#elements.add(node, "session_memory_panel", holder, { getMinHeight: () => LEAST_PANEL_HEIGHT + 20 });
    node.setSize(EDITOR_SIZE);
  }

  /** @param {GraphNode} node */
  #addPicker(node) {
    addButton(node, "Choose a session", () => {
      new Sessions(this.#workspace, this.#names.of(locate(this.#graph(), node)), this.#surroundingsOf(node));
    });
  }

  /** @param {GraphNode} node */
  #addPath(node) {
    addButton(node, "Open the trash", () => openTrash(this.#workspace));
    const path = el("div", { class: "sm-root sm-path" }, "The file's full path shows here after a run.");
    this.#elements.add(node, "session_memory_path", path, { getMinHeight: () => 60, getMaxHeight: () => 60 });
  }

  /** @param {GraphNode} node */
  #surroundingsOf(node) {
    const choose = (/** @type {string} */ session) => {
      this.#names.choose(node, session);
      this.follow();
    };
    return { ...this.#surroundings, choose };
  }

  /** Point each panel at its node's session. */
  follow() {
    for (const found of everyNode(this.#graph())) {
      this.#elements.remount(found.id, found.node);
      const panel = this.#panels.get(found.node);
      if (panel) panel.session = this.#names.of(found);
    }
  }

  get panels() {
    return [...everyNode(this.#graph())].flatMap(({ node }) => this.#panels.get(node) ?? []);
  }

  /** @param {{node: string, output?: {path?: string[]}}} details */
  executed(details) {
    const found = details.output?.path && [...everyNode(this.#graph())].find(({ id }) => id === String(details.node));
    const path = found && this.#elements.of(found.node);
    if (path) path.textContent = details.output?.path?.[0] ?? "";
  }
}
