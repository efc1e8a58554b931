/** What the server needs beside a job to plan for it. */

import { everyNode } from "../graph.js";

/** @import { Graph } from "../../../types/graph.js" */

const WILDCARD = /\{[^{}]*\|[^{}]*\}/;

/** @param {Graph} graph */
export function survey(graph) {
  const every = [...everyNode(graph)];
  const described = every.map(({ node, id }) => [
    id,
    {
      inputs: Object.fromEntries(node.inputs.map(({ name, type }) => [name, String(type)])),
      outputs: node.outputs.map(({ type }) => String(type)),
      wildcards: (node.widgets ?? [])
        .filter(({ dynamicPrompts, value }) => dynamicPrompts && WILDCARD.test(String(value)))
        .map(({ name }) => name),
      output: Boolean(node.constructor.nodeData?.output_node),
      selected: Boolean(node.selected),
      shared: every.some((other) => other.node === node && other.id !== id),
    },
  ]);
  const off = every.filter(({ node, around }) => [node, ...around].some(({ mode }) => mode !== 0));
  return { nodes: Object.fromEntries(described), switched_off: off.map(({ node }) => node.type) };
}

/**
 * Changes when a node or a wire does, and not when one is only moved or typed in.
 * @param {Graph} graph
 */
export function shapeOf(graph) {
  const nodes = [...everyNode(graph)].map(({ node, id }) => [id, node.mode, node.inputs.map(({ link }) => link)]);
  return JSON.stringify([graph.id, nodes]);
}
