/** What the pack adds to its nodes: the panel, the session picker, the context file's path, and self-clearing resets. */

import { sameSession } from "../panel/state/client.js";
import { el } from "../panel/widgets/dom.js";
import { keep, kept } from "../panel/state/kept.js";
import { Panel } from "../panel/panel.js";
import { Sessions } from "../panel/sessions/sessions.js";
import { everyNode, setWidget, sourceWidget } from "./graph.js";

/** @import { Graph, GraphNode } from "../../types/graph.js" */
/** @import { Workspace } from "../panel/state/workspace.js" */

const READER = "SessionMemory_Reader";
const EDITOR = "SessionMemory_FeedbackEditor";
const CONTEXT_MANAGER = "SessionMemory_ContextManager";
const SESSION_NODES = [READER, EDITOR, "SessionMemory_Writer", "SessionMemory_Favorites"];
const READER_SETTINGS = ["token_budget", "direction", "base_prompt", "freeze", "max_runs"];
const RESETS = ["reset_session", "force_reset"];
/** @type {[number, number]} */
const EDITOR_SIZE = [600, 960];
const LEAST_PANEL_HEIGHT = 340;

export class Nodes {
  #workspace;
  #graph;
  /** @type {WeakMap<GraphNode, Panel>} */
  #panels = new WeakMap();
  /** @type {WeakMap<GraphNode, HTMLElement>} */
  #elements = new WeakMap();
  /**
   * The element that each node id last had on the page.
   * @type {Map<string, HTMLElement>}
   */
  #mounted = new Map();

  /**
   * @param {Workspace} workspace
   * @param {() => Graph} graph The top graph, which is another object after a change of workflow tab.
   */
  constructor(workspace, graph) {
    this.#workspace = workspace;
    this.#graph = graph;
    this.surroundings = {
      renamed: (/** @type {string} */ from, /** @type {string} */ to) => this.#renamed(from, to),
      readerSettings: (/** @type {string} */ session) => this.#readerSettings(session),
      linkToPage: true,
    };
  }

  /** @param {GraphNode} node */
  equip(node) {
    const kind = node.comfyClass ?? "";
    if (kind === EDITOR) this.#addPanel(node);
    else if (SESSION_NODES.includes(kind)) this.#addPicker(node);
    else if (kind === CONTEXT_MANAGER) this.#addPath(node);
    else return;
    const reset = node.widgets?.find((widget) => RESETS.includes(widget.name));
    if (reset) reset.afterQueued = () => this.#switchOff(node, reset.name);
  }

  /** @param {GraphNode} node */
  #addPanel(node) {
    const root = el("div");
    const holder = el("div", { "data-capture-wheel": "true" }, root);
    Object.assign(holder.style, { position: "relative", flex: "1", minHeight: `${LEAST_PANEL_HEIGHT}px` });
    // In Nodes 2.0 a press that reaches the node starts to drag it, and takes the click and the focus.
    root.addEventListener("pointerdown", (event) => event.button === 0 && event.stopPropagation());
    this.#panels.set(node, new Panel(root, this.#workspace, this.#surroundingsOf(node)));
    this.#addElement(node, "session_memory_panel", holder, { getMinHeight: () => LEAST_PANEL_HEIGHT + 20 });
    node.setSize(EDITOR_SIZE);
  }

  /** @param {GraphNode} node */
  #addPicker(node) {
    const open = () => new Sessions(this.#workspace, this.#sessionOf(node), this.#surroundingsOf(node));
    node.addWidget("button", "Choose a session", null, open, { serialize: false }).serialize = false;
  }

  /** @param {GraphNode} node */
  #addPath(node) {
    const path = el("div", { class: "sm-root sm-path" }, "The file's full path shows here after a run.");
    this.#addElement(node, "session_memory_path", path, { getMinHeight: () => 60, getMaxHeight: () => 60 });
  }

  /** @param {GraphNode} node */
  #surroundingsOf(node) {
    const choose = (/** @type {string} */ session) => {
      const widget = sourceWidget(node, "session_id", this.#located(node)?.around ?? []);
      if (widget) setWidget(widget, session);
      else keep(`editor.${this.#located(node)?.id}`, session);
      this.#graphEdited();
    };
    return { ...this.surroundings, choose };
  }

  /** @param {GraphNode} wanted */
  #located(wanted) {
    return [...everyNode(this.#graph())].find(({ node }) => node === wanted);
  }

  /** @param {GraphNode} node */
  #sessionOf(node, { id, around } = this.#located(node) ?? { id: "", around: [] }) {
    return String(sourceWidget(node, "session_id", around)?.value ?? kept(`editor.${id}`) ?? "");
  }

  /** Point each panel at its node's session. No event covers every way in which that can change. */
  follow() {
    for (const found of everyNode(this.#graph())) {
      this.#remount(found.id, this.#elements.get(found.node));
      const panel = this.#panels.get(found.node);
      if (panel) panel.session = this.#sessionOf(found.node, found);
    }
  }

  /**
   * After an undo, Nodes 2.0 goes on showing the element of the node that was replaced.
   * @param {string} id
   * @param {HTMLElement | undefined} element
   */
  #remount(id, element) {
    const shown = this.#mounted.get(id);
    if (element && !element.isConnected && shown?.closest("[data-node-id]")?.isConnected) shown.replaceWith(element);
    if (element?.isConnected) this.#mounted.set(id, element);
  }

  /**
   * An Editor has run. This is the only way to learn a session id that other nodes compute.
   * @param {{node: string, session: string}} details
   */
  editorRan({ node, session }) {
    keep(`editor.${node}`, session);
    this.follow();
  }

  /** @param {string} session */
  sessionChanged(session) {
    for (const { node } of everyNode(this.#graph())) {
      const panel = this.#panels.get(node);
      if (panel && sameSession(panel.session, session)) panel.reload();
    }
  }

  /** @param {{node: string, output?: {path?: string[]}}} details */
  executed(details) {
    const found = details.output?.path && [...everyNode(this.#graph())].find(({ id }) => id === String(details.node));
    const path = found && this.#elements.get(found.node);
    if (path) path.textContent = details.output?.path?.[0] ?? "";
  }

  /**
   * A reset that stayed on would send every later run to the trash as well.
   * @param {GraphNode} node
   * @param {string} name
   */
  #switchOff(node, name) {
    const widget = sourceWidget(node, name, this.#located(node)?.around ?? []);
    if (widget?.value !== true) return;
    setWidget(widget, false);
    this.#graphEdited();
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  #renamed(from, to) {
    for (const { node, around } of everyNode(this.#graph())) {
      const widget = SESSION_NODES.includes(node.type) && sourceWidget(node, "session_id", around);
      if (widget && sameSession(String(widget.value), from)) setWidget(widget, to);
    }
    this.#graphEdited();
  }

  #graphEdited() {
    this.#graph().setDirtyCanvas(true);
    this.follow();
  }

  /** @param {string} session */
  #readerSettings(session) {
    const reader = [...everyNode(this.#graph())].find(
      (found) => found.node.type === READER && sameSession(this.#sessionOf(found.node, found), session),
    );
    if (!reader) return {};
    return Object.fromEntries(
      READER_SETTINGS.map((name) => [name, sourceWidget(reader.node, name, reader.around)?.value]),
    );
  }

  /**
   * @param {GraphNode} node
   * @param {string} type
   * @param {HTMLElement} element
   * @param {object} options
   */
  #addElement(node, type, element, options) {
    this.#elements.set(node, element);
    // Both flags are needed: one keeps it out of the queued prompt, the other out of the saved workflow.
    node.addDOMWidget(type, type, element, { serialize: false, hideInPanel: true, ...options }).serialize = false;
  }
}
