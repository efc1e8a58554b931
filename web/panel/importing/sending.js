/** Sending an import's files to the server. */

import { asApiError } from "../state/client.js";

/** @import { ApiError, Client } from "../state/client.js" */
/** @import { Chosen } from "./types.js" */

/** A browser opens six connections to a server, and ratings need one of them. */
const LANES = 2;
const TRIES = 4;
const RETRY_MS = 1500;

/**
 * Throws what stopped it, unless that was the end of the job.
 * @param {Client} client
 * @param {{job: string, wanted: number[]}} job
 * @param {Chosen[]} files
 */
export async function sendAll(client, { job, wanted }, files) {
  const left = [...wanted].reverse();
  /** @type {ApiError | undefined} */
  let failure;
  const lane = async () => {
    for (let number; !failure && (number = left.pop()) !== undefined;) {
      const failed = await send(client, { job, file: number }, files[number].file);
      failure ??= failed;
    }
  };
  await Promise.all(Array.from({ length: LANES }, lane));
  if (failure && failure.code !== "conflict") throw failure;
}

/**
 * @param {Client} client
 * @param {{job: string, file: number}} query
 * @param {File} file If it has gone since it was chosen, nothing is sent for it, and the server lists it as skipped.
 * @returns {Promise<ApiError | undefined>}
 */
async function send(client, query, file) {
  const body = new Blob([await file.arrayBuffer().catch(() => "")]);
  for (let tries = 1; ; tries++) {
    const answer = await client.upload("upload_picture", query, body, "application/octet-stream").catch(asApiError);
    if (!(answer instanceof Error)) return undefined;
    if (!asApiError(answer).mayPass || tries === TRIES) return asApiError(answer);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}
