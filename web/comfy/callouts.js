import { button, el, fill, iconButton } from "../panel/widgets/dom.js";
import { isolate } from "../panel/widgets/keyboard.js";
import { boxOf, bringIntoView, COVERED_TOP } from "./view.js";

/** @import { App } from "../../types/comfy.js" */
/** @import { Graph, GraphNode } from "../../types/graph.js" */
/** @import { Flagged, Problems } from "./problems.js" */

/**
 * Shows each node's problems in a list, and in a callout that points at it or at the subgraph that it is in. Callouts
 * lie over the canvas: a widget would change the node's saved size, and shrink with the zoom.
 */
export class Callouts {
  #app;
  #problems;
  #list;
  #warn;
  /** @type {Map<GraphNode, HTMLElement>} */
  #shown = new Map();
  /** @type {unknown[]} */
  #drawn = [];
  #frame = 0;
  element = el("div", { class: "sm-callouts" });

  /**
   * @param {App} app
   * @param {Problems} problems
   * @param {HTMLElement} list
   * @param {(message: string) => void} warn For a problem that neither shows.
   */
  constructor(app, problems, list, warn) {
    this.#app = app;
    this.#problems = problems;
    this.#list = list;
    this.#warn = warn;
    isolate(list);
  }

  follow() {
    const [flagged, viewed] = [this.#problems.flagged(), this.#app.canvas.graph];
    const state = [viewed, ...flagged.flatMap(({ node, id, texts }) => [node, id, node.title, String(texts)])];
    if (state.length === this.#drawn.length && state.every((one, place) => one === this.#drawn[place])) return;
    this.#drawn = state;
    this.#shown = new Map();
    for (const one of flagged) {
      const anchor = anchorOf(one, viewed);
      if (!anchor) continue;
      const callout = this.#shown.get(anchor) ?? el("div", { class: "sm-root sm-callout", role: "alert" });
      callout.append(this.#row(one, anchor !== one.node));
      this.#shown.set(anchor, callout);
    }
    fill(this.element, ...this.#shown.values());
    fill(this.#list, ...flagged.map((one) => this.#row(one, true)));
    this.#place();
  }

  /**
   * @param {string} id
   * @param {string[]} texts
   */
  async report(id, texts) {
    const isNews = await this.#problems.checked(id, texts);
    this.follow();
    const flagged = isNews && this.#problems.flagged().find((one) => one.id === id);
    if (!flagged || this.#list.offsetWidth) return;
    const anchor = anchorOf(flagged, this.#app.canvas.graph);
    if (!isUncovered(anchor && this.#shown.get(anchor))) this.#warn(`${flagged.node.title}: ${texts.join(" ")}`);
  }

  /**
   * @param {Flagged} flagged
   * @param {boolean} isElsewhere
   */
  #row({ node, id, texts }, isElsewhere) {
    const dismiss = () => {
      this.#problems.dismiss(id);
      this.follow();
    };
    const show = isElsewhere && button(`Show ${node.title}`, () => bringIntoView(this.#app.canvas, node));
    const words = el("div", { class: "sm-grow sm-stack" }, ...texts.map((text) => el("p", {}, text)), show);
    return el("div", { class: "sm-row sm-flag" }, words, iconButton("close", "Hide until the next Run", dismiss));
  }

  /** On every frame while there are any, since neither renderer has an event for each way in which a node moves. */
  #place() {
    cancelAnimationFrame(this.#frame);
    if (this.#shown.size) this.#frame = requestAnimationFrame(() => this.#place());
    const { scale, offset } = this.#app.canvas.ds;
    for (const [node, callout] of this.#shown) {
      const [x, y, , height] = boxOf(node);
      const [left, top] = [(x + offset[0]) * scale, (y + offset[1]) * scale];
      // It slides down a node whose top is out of sight.
      const foot = Math.min(Math.max(top, COVERED_TOP + callout.offsetHeight), top + height * scale);
      callout.style.translate = `${left}px ${foot - callout.offsetHeight - 8}px`;
    }
  }
}

/**
 * @param {Flagged} flagged
 * @param {Graph} viewed
 */
function anchorOf({ node, around }, viewed) {
  return [...around, node].find(({ graph }) => graph === viewed);
}

/** @param {HTMLElement | undefined} element */
function isUncovered(element) {
  const box = element?.getBoundingClientRect();
  return box && element?.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}
