/** @import { App } from "../../types/comfy.js" */
/** @import { Graphs } from "../panel/types.js" */

/**
 * Open the graph that made a picture in a workflow tab of its own.
 * @param {App} app
 * @param {Graphs} graphs
 * @param {string} title
 */
export async function openInNewTab(app, { prompt, workflow }, title) {
  const name = unusedName(app, title);
  // Not every front end leaves the subgraph that is on show when it loads.
  app.canvas.setGraph(app.rootGraph ?? app.graph);
  // With the id of the workflow that it came from, ComfyUI would take the two for one.
  if (workflow) await app.loadGraphData({ ...workflow, id: undefined }, true, true, name);
  else await app.loadApiJson(prompt, name);
}

/**
 * Under the name of an open or a saved workflow, ComfyUI would load over that one.
 * @param {App} app
 * @param {string} title
 */
function unusedName(app, title) {
  const stem = title.replace(/[\\/:*?"<>|]/g, "_");
  let name = stem;
  for (let copy = 2; app.extensionManager.workflow.getWorkflowByPath(`workflows/${name}.json`); copy++) {
    name = `${stem} (${copy})`;
  }
  return name;
}
