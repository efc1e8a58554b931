/** @import { App } from "../../types/comfy.js" */

/** The pixels that ComfyUI's own bars and minimap cover. */
const COVERED = { left: 70, top: 100, right: 320, bottom: 12 };

/**
 * Shows a template that has just been opened at its note and panel. ComfyUI fits all of it in, too small to read.
 * @param {App} app
 */
export function frameTemplate(app) {
  const { extra } = app.graph;
  const view = /** @type {number[] | undefined} */ (extra.session_memory_view);
  if (!view) return;
  delete extra.session_memory_view;
  const [left, top, width, height] = view;
  const box = app.canvas.canvas.getBoundingClientRect();
  const [right, bottom] = [box.width - COVERED.right, box.height - COVERED.bottom];
  const free = { width: right + box.left - COVERED.left, height: bottom + box.top - COVERED.top };
  const scale = Math.max(Math.min(free.width / width, free.height / height, 1), 0.6);
  // A larger window shows more of what leads up to the panel, to its left and above.
  app.canvas.ds.scale = scale;
  app.canvas.ds.offset[0] = right / scale - left - width;
  app.canvas.ds.offset[1] = (bottom - Math.max(free.height - 1.6 * height, 0) / 2) / scale - top - height;
  app.canvas.setDirty(true, true);
}
