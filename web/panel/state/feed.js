/** One session's runs, as the server has them. */

import { asApiError, sameSession } from "./client.js";
import { edited } from "./runs.js";

/** @import { ApiError } from "./client.js" */
/** @import { Edit, Focus, Run } from "../types.js" */
/** @import { Workspace } from "./workspace.js" */

export class Feed {
  /** Finds the session after a rename. */
  identity = "";
  /** Changes with the session's file, and when its latest run gains a picture, which leaves the file as it is. */
  stamp = { version: "", pictures: "" };
  /**
   * For each request under way, the edits acknowledged since it left: its answer may be from before them.
   * @type {Set<Edit[]>}
   */
  #underway = new Set();
  /** @type {Focus | null} */
  focus = null;
  #requests = 0;
  /** The answer to an earlier request than this may tell of an earlier focus. */
  #focusFrom = 0;
  #workspace;

  /**
   * @param {Workspace} workspace
   * @param {string} session
   */
  constructor(workspace, session) {
    this.#workspace = workspace;
    this.session = session;
  }

  get isWaiting() {
    return this.#underway.size > 0;
  }

  /** What names the session in a request. */
  get address() {
    return { session: this.session, identity: this.identity || undefined };
  }

  /** @param {Edit} edit */
  saved(edit) {
    for (const edits of this.#underway) edits.push(edit);
  }

  /** @param {Focus | null} focus The server has just taken it. */
  focused(focus) {
    [this.focus, this.#focusFrom] = [focus, this.#requests + 1];
  }

  /**
   * @param {number | null} run For null, or one that is not there, the latest.
   * @returns {Promise<Run | ApiError>}
   */
  async fetch(run) {
    const { client, outbox } = this.#workspace;
    /** @type {Edit[]} */
    const saved = [];
    const request = ++this.#requests;
    this.#underway.add(saved);
    /** @type {Run | ApiError} */
    const answer = await client.get("run", { ...this.address, run, predicted: 0 }).catch(asApiError);
    this.#underway.delete(saved);
    if (answer instanceof Error) return answer.code === "not_found" && run ? this.fetch(null) : answer;
    outbox.learnFrom(answer);
    if (request >= this.#focusFrom) [this.focus, this.#focusFrom] = [answer.focus, request];
    this.stamp.version = answer.version;
    if (!answer.next) this.stamp.pictures = String(answer.prompts.map((prompt) => prompt.pictures.length));
    return saved.reduce(edited, answer);
  }

  /** @param {Run} answer Returns whether it shows that the session has been renamed. */
  follow({ session, identity }) {
    const renamed = Boolean(identity) && identity === this.identity && !sameSession(session, this.session);
    if (renamed) this.session = session;
    this.identity = identity;
    return renamed;
  }
}
