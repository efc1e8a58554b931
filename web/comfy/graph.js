/** Finding things in ComfyUI's graph, through reroutes and subgraphs. */

import { READER, WRITER } from "./kinds.js";

/** @import { Graph, GraphNode, Link, Widget } from "../../types/graph.js" */
/**
 * A node, with the id that the server knows it by ("6:5" inside a subgraph) and the subgraph nodes around it.
 * @typedef {{node: GraphNode, id: string, around: GraphNode[]}} Found
 */
/** @typedef {{node: GraphNode, widget?: Widget}} Stop */

/** The id that links give to a subgraph's own inputs. */
export const SUBGRAPH_INPUTS = "-10";
const PASSES_SESSION_ON = [READER, WRITER];

/**
 * @param {Graph} graph
 * @param {GraphNode[]} [around]
 * @returns {Generator<Found>}
 */
export function* everyNode(graph, around = []) {
  for (const node of graph.nodes) {
    yield { node, id: [...around, node].map(({ id }) => id).join(":"), around };
    if (node.subgraph) yield* everyNode(node.subgraph, [...around, node]);
  }
}

/**
 * @param {Graph} graph
 * @param {GraphNode} node
 * @returns {Found}
 */
export function locate(graph, node) {
  return [...everyNode(graph)].find((found) => found.node === node) ?? { node, id: "", around: [] };
}

/**
 * The widget in which an input's value is typed: the node's own, or the one that its wire leads back to.
 * @param {Found} found
 * @param {string} name
 * @returns {Widget | undefined} Nothing if the value is computed.
 */
export function sourceWidget({ node, around }, name) {
  return trail(node, name, around).at(-1)?.widget;
}

/**
 * The stops on the way from an input back to where its value is typed. A wired widget still holds a value of its own.
 * @param {GraphNode} node
 * @param {string} name
 * @param {GraphNode[]} around
 * @param {number} [depth] A half-made graph may hold a loop.
 * @returns {Stop[]} The last has no widget if the value is computed.
 */
export function trail(node, name, around, depth = 0) {
  const here = { node, widget: widgetOf(node, name) };
  const link = linkOf(node.graph, node.inputs.find((input) => input.name === name)?.link);
  if (!link || !node.graph) return [here];
  return [here, ...(alongLink(node.graph, link, around, depth + 1) ?? [{ node }])];
}

/**
 * @param {Graph | undefined} graph
 * @param {number | null | undefined} id
 */
export function linkOf(graph, id) {
  return id == null ? undefined : graph?.links.get(id);
}

/**
 * @param {Graph} graph
 * @param {Link} link
 * @param {GraphNode[]} around
 * @param {number} depth
 * @returns {Stop[] | undefined}
 */
function alongLink(graph, link, around, depth) {
  if (depth > 50) return undefined;
  if (String(link.origin_id) === SUBGRAPH_INPUTS) {
    const [outer, name] = [around.at(-1), graph.inputs?.[link.origin_slot].name];
    return outer && name ? trail(outer, name, around.slice(0, -1), depth) : undefined;
  }
  const origin = graph.getNodeById(link.origin_id);
  if (!origin) return undefined;
  if (origin.subgraph) {
    const inner = linkOf(origin.subgraph, origin.subgraph.outputs?.[link.origin_slot].linkIds[0]);
    return inner && alongLink(origin.subgraph, inner, [...around, origin], depth + 1);
  }
  if (origin.type === "PrimitiveNode") return [{ node: origin, widget: origin.widgets?.[0] }];
  if (origin.type === "Reroute") return trail(origin, origin.inputs[0].name, around, depth);
  if (origin.type.startsWith("Primitive")) return trail(origin, "value", around, depth);
  const passesOn = PASSES_SESSION_ON.includes(origin.type) && origin.outputs[link.origin_slot].name === "session_id";
  return passesOn ? trail(origin, "session_id", around, depth) : undefined;
}

/**
 * @param {GraphNode} node
 * @param {string} name
 */
export function widgetOf(node, name) {
  return node.widgets?.find((widget) => widget.name === name);
}

/**
 * @param {Widget} widget
 * @param {unknown} value
 */
export function setWidget(widget, value) {
  widget.value = value;
  widget.callback?.(value);
}
