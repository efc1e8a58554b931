/** @import { GraphNode } from "../../types/graph.js" */

/** The elements that the pack puts on its nodes. */
export class Elements {
  /** @type {WeakMap<GraphNode, HTMLElement>} */
  #elements = new WeakMap();
  /**
   * The element that each node id last had on the page.
   * @type {Map<string, HTMLElement>}
   */
  #mounted = new Map();

  /**
   * @param {GraphNode} node
   * @param {string} type
   * @param {HTMLElement} element
   * @param {object} options
   */
  add(node, type, element, options) {
    this.#elements.set(node, element);
    const always = { serialize: false, hideInPanel: true, hideOnZoom: false };
    // Both flags are needed: one keeps it out of the queued prompt, the other out of the saved workflow.
    node.addDOMWidget(type, type, element, { ...always, ...options }).serialize = false;
  }

  /** @param {GraphNode} node */
  of(node) {
    return this.#elements.get(node);
  }

  /**
   * After an undo, Nodes 2.0 goes on showing the element of the node that was replaced.
   * @param {string} id
   * @param {GraphNode} node
   */
  remount(id, node) {
    const [element, shown] = [this.of(node), this.#mounted.get(id)];
    if (element && !element.isConnected && shown?.closest("[data-node-id]")?.isConnected) shown.replaceWith(element);
    if (element?.isConnected) this.#mounted.set(id, element);
  }
}

/**
 * @param {GraphNode} node
 * @param {string} label
 * @param {() => unknown} press
 */
export function addButton(node, label, press) {
  node.addWidget("button", label, null, press, { serialize: false }).serialize = false;
}
