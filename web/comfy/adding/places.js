/** Finding room for a new node. */

import { boxOf, TITLE_HEIGHT } from "../view.js";

/** @import { Box, Graph, GraphNode } from "../../../types/graph.js" */

const GAP = 50;
/** An output node grows when it first shows a picture. */
const PREVIEW_HEIGHT = 340;

/**
 * Move a node to the free place that is nearest to one side of another. It stays out of groups, which are muted whole.
 * @param {GraphNode} node
 * @param {Graph} graph
 * @param {GraphNode} neighbour
 * @param {boolean} before
 */
export function putBeside(node, graph, neighbour, before) {
  const [[, , width, height], [left, top, across]] = [boxOf(node), boxOf(neighbour)];
  const frames = [...graph.groups, graph.inputNode, graph.outputNode].flatMap((one) => (one ? [one.boundingRect] : []));
  const taken = [...graph.nodes.filter((other) => other !== node).map(roomFor), ...frames];
  const [x, y] = nearestFree([before ? left - GAP - width : left + across + GAP, top, width, height], taken);
  node.pos = [x, y + TITLE_HEIGHT];
}

/**
 * @param {GraphNode} node
 * @returns {Box}
 */
function roomFor(node) {
  const [left, top, width, height] = boxOf(node);
  return [left, top, width, node.constructor.nodeData?.output_node ? Math.max(height, PREVIEW_HEIGHT) : height];
}

/**
 * @param {Box} wanted
 * @param {Box[]} taken
 */
function nearestFree([x, y, width, height], taken) {
  const lefts = [x, ...taken.flatMap((box) => [box[0] - GAP - width, box[0] + box[2] + GAP])];
  const tops = [y, ...taken.flatMap((box) => [box[1] - GAP - height, box[1] + box[3] + GAP])];
  let [best, least] = [[x, y], Infinity];
  for (const left of lefts) {
    for (const top of tops) {
      const distance = Math.hypot(left - x, top - y);
      if (distance >= least || taken.some((box) => areClose(box, [left, top, width, height]))) continue;
      [best, least] = [[left, top], distance];
    }
  }
  return best;
}

/**
 * @param {Box} one
 * @param {Box} other
 */
function areClose(one, other) {
  const gapAlong = (/** @type {0 | 1} */ axis) =>
    Math.max(one[axis] - other[axis] - other[axis + 2], other[axis] - one[axis] - one[axis + 2]);
  return Math.max(gapAlong(0), gapAlong(1)) < GAP - 1;
}
