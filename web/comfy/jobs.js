/** What can be told from a job, in the API's format, in which muted, bypassed and virtual nodes are gone. */

import { everyNode } from "./graph.js";

/** @import { ApiGraph, Graph } from "../../types/graph.js" */

/**
 * The ids of the output nodes that a job asks for.
 * @param {Graph} graph
 * @param {string[] | undefined} chosen Given when only a part of the workflow is run.
 */
export function targetsOf(graph, chosen) {
  const outputs = [...everyNode(graph)].filter(({ node }) => node.constructor.nodeData?.output_node);
  return outputs.map(({ id }) => id).filter((id) => !chosen?.length || chosen.map(String).includes(id));
}

/**
 * The ids of the nodes that run for the sake of these outputs.
 * @param {ApiGraph} job
 * @param {string[]} targets
 */
export function reached(job, targets) {
  const ids = new Set(targets.filter((id) => id in job));
  for (const id of ids) {
    for (const input of Object.values(job[id].inputs)) {
      if (Array.isArray(input) && input[0] in job) ids.add(String(input[0]));
    }
  }
  return ids;
}

/**
 * An input's value, typed on the node or on a primitive. Undefined if it is computed.
 * @param {ApiGraph} job
 * @param {string} id
 * @param {string} name
 */
export function typedValue(job, id, name) {
  const passed = new Set();
  let input = job[id].inputs[name];
  while (Array.isArray(input)) {
    const source = job[input[0]];
    if (passed.has(source) || !source?.class_type.startsWith("Primitive")) return undefined;
    passed.add(source);
    input = source.inputs.value;
  }
  return input;
}
