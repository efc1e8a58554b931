import { locate, setWidget, sourceWidget } from "./graph.js";

/** @import { Graph, GraphNode } from "../../types/graph.js" */

const RESETS = ["reset_session", "force_reset"];

/**
 * A reset that stayed on would send every later run to the trash as well.
 * @param {GraphNode} node
 * @param {() => Graph} graph
 */
export function switchOffAfterQueueing(node, graph) {
  const reset = node.widgets?.find((widget) => RESETS.includes(widget.name));
  if (!reset) return;
  reset.afterQueued = () => {
    const widget = sourceWidget(node, reset.name, locate(graph(), node).around);
    if (widget?.value !== true) return;
    setWidget(widget, false);
    graph().setDirtyCanvas(true);
  };
}
