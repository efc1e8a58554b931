/** Making wires, also out of subgraphs. */

import { everyNode, linkOf, setWidget, SUBGRAPH_INPUTS, widgetOf } from "../graph.js";

/** @import { Graph, GraphNode } from "../../../types/graph.js" */
/** @typedef {{node: GraphNode, around: GraphNode[]}} Placed */

/**
 * From an output in the target's graph, or in a subgraph inside that one.
 * @param {Placed} source
 * @param {number} output
 * @param {Placed} target
 * @param {string} input
 */
export function connect({ node, around }, output, target, input) {
  const outer = around.at(-1);
  if (outer && around.length > target.around.length) {
    connect({ node: outer, around: around.slice(0, -1) }, exposed(node, output), target, input);
  } else check(node.connect(output, target.node, slotOf(target.node, input)), target.node, input);
}

/**
 * Give an input what another has: its wire, or else its value.
 * @param {Placed} model
 * @param {string} name
 * @param {Placed} target
 * @param {string} input
 */
export function connectLike({ node, around }, name, target, input) {
  const [graph, outer] = [node.graph, around.at(-1)];
  const link = linkOf(graph, node.inputs.find((one) => one.name === name)?.link);
  const border = link && String(link.origin_id) === SUBGRAPH_INPUTS && graph?.inputs?.[link.origin_slot];
  const origin = link && graph?.getNodeById(link.origin_id);
  if (border && graph === target.node.graph) {
    check(border.connect(target.node.inputs[slotOf(target.node, input)], target.node), target.node, input);
  } else if (border && outer) connectLike({ node: outer, around: around.slice(0, -1) }, border.name, target, input);
  else if (origin) connect({ node: origin, around }, link.origin_slot, target, input);
  else {
    const [from, to] = [widgetOf(node, name), widgetOf(target.node, input)];
    if (from && to) setWidget(to, from.value);
  }
}

/**
 * What is typed on a subgraph's node is lost when the wire behind it moves. Returns what puts it back.
 * @param {Graph} top
 */
export function keepSubgraphValues(top) {
  const outers = [...everyNode(top)].map(({ node }) => node).filter(({ subgraph }) => subgraph);
  const typed = outers.flatMap((node) => (node.widgets ?? []).map(({ name, value }) => ({ node, name, value })));
  return () => {
    for (const { node, name, value } of typed) {
      const widget = widgetOf(node, name);
      const isOnlyOne = typed.filter((other) => other.node === node && other.name === name).length === 1;
      if (widget && isOnlyOne && widget.value !== value) setWidget(widget, value);
    }
  };
}

/**
 * The number of the subgraph's output that gives this one of a node inside it. It is made if there is none.
 * @param {GraphNode} node
 * @param {number} output
 */
function exposed(node, output) {
  const [graph, slot] = [node.graph, node.outputs[output]];
  const borders = graph?.outputs ?? [];
  const links = borders.map(({ linkIds }) => linkOf(graph, linkIds[0]));
  const place = links.findIndex((link) => String(link?.origin_id) === String(node.id) && link?.origin_slot === output);
  if (place >= 0) return place;
  let name = slot.name;
  for (let copy = 1; borders.some((border) => border.name === name); copy++) name = `${slot.name}_${copy}`;
  check(graph?.addOutput?.(name, slot.type).connect(slot, node), node, slot.name);
  return links.length;
}

/**
 * @param {GraphNode} node
 * @param {string} input
 */
function slotOf(node, input) {
  return node.inputs.findIndex(({ name }) => name === input);
}

/**
 * @param {unknown} link
 * @param {GraphNode} node
 * @param {string} socket
 */
function check(link, node, socket) {
  if (!link) throw new Error(`ComfyUI refused a wire at ${socket} of "${node.title}".`);
}
