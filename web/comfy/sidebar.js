import { Panel } from "../panel/panel.js";
import { sameSession } from "../panel/state/client.js";
import { el, fill } from "../panel/widgets/dom.js";
import { EDITOR } from "./kinds.js";

/** @import { App } from "../../types/comfy.js" */
/** @import { GraphNode } from "../../types/graph.js" */
/** @import { Workspace } from "../panel/state/workspace.js" */
/** @import { Surroundings } from "../panel/types.js" */
/** @import { Names } from "./names.js" */

const TAB = "session-memory";
const TAKES_KEYS = "input, textarea, select, [contenteditable], dialog, [role=dialog], .sm-root";

/** The panel in a tab of ComfyUI's sidebar, on the session of the open workflow. */
export class Sidebar {
  #app;
  #workspace;
  #names;
  #surroundings;
  /** @type {GraphNode | undefined} The node whose session is on show. */
  #followed;
  /** Run has been pressed, and nothing has been clicked since. */
  #awaitsRating = false;
  /** @type {Panel | undefined} Made when the tab is first opened. */
  #panel;
  #holder = el("div", { class: "sm-holder" });
  /** Below the panel, so that a notice moves no star from under the pointer. */
  notices = el("div", { class: "sm-flagged", role: "group", "aria-label": "Problems in this workflow" });
  #element = el("div", { class: "sm-root sm-sidebar" }, this.#holder, this.notices);

  /**
   * @param {App} app
   * @param {Workspace} workspace
   * @param {Names} names
   * @param {Omit<Surroundings, "choose">} surroundings
   */
  constructor(app, workspace, names, surroundings) {
    this.#app = app;
    this.#workspace = workspace;
    this.#names = names;
    this.#surroundings = surroundings;
  }

  register() {
    this.#app.extensionManager.registerSidebarTab({
      id: TAB,
      type: "custom",
      icon: "pi pi-star",
      title: "Session Memory",
      label: "Rate",
      tooltip: "Session Memory",
      render: (/** @type {HTMLElement} */ container) => this.#mount(container),
    });
    addEventListener("pointerdown", () => (this.#awaitsRating = false), true);
    addEventListener("keydown", (event) => this.#takeFirstRating(event), true);
  }

  /** @param {GraphNode} node The one whose session to show. */
  open(node) {
    this.#followed = node;
    this.#app.extensionManager.sidebarTab.activeSidebarTabId = TAB;
  }

  get panels() {
    return this.#panel ? [this.#panel] : [];
  }

  runPressed() {
    this.#awaitsRating = true;
  }

  /** Show the session of the node that was last selected, or else of the first Editor. */
  follow() {
    // Every pack's tab is given the same container, and is not told when another takes it.
    if (this.#app.extensionManager.sidebarTab.activeSidebarTabId !== TAB) this.#element.remove();
    if (!this.#panel) return;
    const nodes = this.#names.sessionNodes();
    const found =
      nodes.find(({ node }) => node.selected) ??
      nodes.find(({ node }) => node === this.#followed) ??
      nodes.find(({ node }) => node.type === EDITOR && node.mode === 0) ??
      nodes.at(0);
    if (found || this.#followed) this.#panel.session = found ? this.#names.of(found) : "";
    this.#followed = found?.node;
  }

  /** @param {HTMLElement} container ComfyUI hands it over again whenever it redraws the sidebar. */
  #mount(container) {
    this.#panel ??= new Panel(this.#holder.appendChild(el("div")), this.#workspace, {
      ...this.#surroundings,
      choose: (session) => this.#choose(session),
    });
    if (this.#element.parentElement !== container) fill(container, this.#element);
    this.follow();
    this.#workspace.poll();
  }

  /** @param {string} session As on a node, it becomes the workflow's, unless the workflow has it already. */
  #choose(session) {
    const user = this.#names.sessionNodes().find((found) => sameSession(this.#names.of(found), session));
    if (user) {
      this.#app.canvas.deselectAll();
      this.#followed = user.node;
    } else if (this.#followed) this.#names.choose(this.#followed, session);
    if (this.#panel) this.#panel.session = session;
  }

  /**
   * After Run, 1 to 5 rate here and bring the focus along. To move the focus sooner would take Ctrl+Enter and Ctrl+Z
   * from the graph.
   * @param {KeyboardEvent} event
   */
  #takeFirstRating(event) {
    const root = this.#panel?.root;
    const isRating = /^(Digit|Numpad)[1-5]$/.test(event.code) && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (!this.#awaitsRating || !isRating || !root?.offsetWidth || !root.querySelector(".sm-card")) return;
    if (event.composedPath().some((target) => target instanceof Element && target.matches(TAKES_KEYS))) return;
    event.preventDefault();
    event.stopPropagation();
    root.focus({ preventScroll: true });
    root.dispatchEvent(new KeyboardEvent("keydown", event));
  }
}
