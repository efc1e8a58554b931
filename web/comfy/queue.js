/** The pack's part in queueing. ComfyUI has no hook for how many jobs are queued, or for which nodes they run. */

import { mayHaveBatches, wholeBatches } from "./batches.js";
import { targetsOf } from "./jobs.js";

/** @import { Api, App } from "../../types/comfy.js" */
/** @import { Accepted, Graph } from "../../types/graph.js" */
/** @import { Resets } from "./resets.js" */

/**
 * @param {App} app
 * @param {() => Graph} graph
 * @param {(message: string) => void} warn
 */
export function queueWholeBatches(app, graph, warn) {
  const queue = app.queuePrompt.bind(app);
  app.queuePrompt = async (place, asked = 1, ...rest) => {
    // Making a job has side effects in some nodes, such as taking a webcam's picture.
    if (!mayHaveBatches(graph())) return queue(place, asked, ...rest);
    const chosen = Array.isArray(rest[0]) ? rest[0] : rest[0]?.queueNodeIds;
    const { output } = await app.graphToPrompt();
    const { count, warning } = wholeBatches(asked, output, targetsOf(graph(), chosen));
    if (warning) warn(warning);
    return queue(place, count, ...rest);
  };
}

/**
 * Jobs that ComfyUI queues by itself, one after another or on each change, are not a press of Run.
 * @param {App} app
 * @param {() => void} pressed
 */
export function onRunPressed(app, pressed) {
  const queue = app.queuePrompt.bind(app);
  app.queuePrompt = (...given) => {
    if (app.extensionManager.queueSettings.mode === "disabled") pressed();
    return queue(...given);
  };
}

/**
 * @param {Api} api
 * @param {(answer: Promise<Accepted>) => void} sent
 */
export function onJobSent(api, sent) {
  const send = api.queuePrompt.bind(api);
  api.queuePrompt = (...given) => {
    const answer = send(...given);
    sent(answer);
    return answer;
  };
}

/**
 * @param {App} app
 * @param {Api} api
 * @param {() => Graph} graph
 * @param {Resets} resets
 */
export function spendResetsOnce(app, api, graph, resets) {
  const makeJob = app.graphToPrompt.bind(app);
  app.graphToPrompt = async (...given) => {
    resets.meet();
    const job = await makeJob(...given);
    resets.leaveOut(job.output);
    return job;
  };
  const send = api.queuePrompt.bind(api);
  api.queuePrompt = (place, job, ...rest) =>
    resets.spend(job.output, targetsOf(graph(), rest[0]?.partialExecutionTargets), () => send(place, job, ...rest));
}
