/** Where nodes are on the canvas, and bringing them into view. */

/** @import { Canvas } from "../../types/comfy.js" */
/** @import { Box, GraphNode } from "../../types/graph.js" */

export const TITLE_HEIGHT = 30;
/** ComfyUI's tabs and toolbars lie over the top of the canvas. */
export const COVERED_TOP = 96;
const MARGIN = 24;

/**
 * @param {GraphNode} node
 * @returns {Box}
 */
export function boxOf({ pos, size, flags }) {
  return [pos[0], pos[1] - TITLE_HEIGHT, size[0], TITLE_HEIGHT + (flags.collapsed ? 0 : size[1])];
}

/** ComfyUI lays out a new node, an opened sidebar or another graph over the next few frames. */
export async function settled() {
  for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
}

/**
 * Open a node's graph, and fit the node into the part of the canvas that the sidebar leaves.
 * @param {Canvas} canvas
 * @param {GraphNode} node
 */
export async function bringIntoView(canvas, node) {
  if (node.graph && node.graph !== canvas.graph) canvas.setGraph(node.graph);
  await settled();
  const whole = canvas.canvas.getBoundingClientRect();
  const free = document.querySelector(".graph-canvas-panel")?.getBoundingClientRect() ?? whole;
  const [left, top, width, height] = boxOf(node);
  const [ceiling, floor] = [COVERED_TOP + MARGIN, whole.height - MARGIN];
  const scale = Math.min(1, (free.width - 2 * MARGIN) / width, (floor - ceiling) / height);
  canvas.ds.scale = scale;
  canvas.ds.offset[0] = (free.left - whole.left + free.width / 2) / scale - left - width / 2;
  canvas.ds.offset[1] = (ceiling + floor) / 2 / scale - top - height / 2;
  canvas.setDirty(true, true);
}
