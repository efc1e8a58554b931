/**
 * Stars and notes on their way to the server. They are kept in the browser until it has acknowledged them, and
 * belong to no panel, so they outlive navigation, undo, a reload and a server restart.
 */

import { asApiError, sameSession } from "./client.js";
import { keep, kept, keptKeys } from "./kept.js";

/** @import { ApiError, Client } from "./client.js" */
/** @import { Fields, Prompt, Run } from "../types.js" */
/** @typedef {{session: string, run: number, runId: string, prompt: number, fields: Fields}} Draft */

const TYPING_PAUSE_MS = 400;
const RETRY_MS = 2000;
/** Failures that may pass by themselves. The others wait for the user. */
const PASSING = ["offline", "storage", "unreadable"];

export class Outbox {
  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {Map<string, ApiError>} */
  #failures = new Map();
  #sending = Promise.resolve();
  #timer = 0;
  #client;
  #prefix;
  #onChange;
  /** Rises with each acknowledgement: an answer that was asked for before one may be out of date. */
  saves = 0;

  /**
   * @param {Client} client
   * @param {(saved?: Draft) => void} onChange
   */
  constructor(client, onChange) {
    this.#client = client;
    this.#onChange = onChange;
    // Several servers may share an origin, behind sub-paths.
    const root = new URL(client.url("/"), location.href).pathname.replace(/api\/$/, "");
    this.#prefix = `draft.${root}|`;
    for (const key of keptKeys(this.#prefix)) if (kept(key)?.fields) this.#drafts.set(key, kept(key));
    this.#schedule(0);
    addEventListener("beforeunload", (event) => {
      if ([...this.#drafts].some(([key, draft]) => !keep(key, draft))) event.preventDefault();
    });
    document.addEventListener("visibilitychange", () => this.#schedule(0));
  }

  /**
   * @param {Run} run
   * @param {number} prompt
   */
  #key(run, prompt) {
    return `${this.#prefix}${run.session.toLowerCase()}|${run.run}|${run.run_id}|${prompt}`;
  }

  /**
   * @param {Run} run
   * @param {number} prompt
   * @param {Fields} fields
   */
  put(run, prompt, fields) {
    const key = this.#key(run, prompt);
    const earlier = this.#drafts.get(key)?.fields;
    const merged = { ...earlier, ...fields, notes_was: earlier?.notes_was ?? fields.notes_was };
    this.#store(key, { session: run.session, run: run.run, runId: run.run_id, prompt, fields: merged });
    if (!PASSING.includes(this.#failures.get(key)?.code ?? "")) this.#failures.delete(key);
    this.#schedule("notes" in fields ? TYPING_PAUSE_MS : 0);
    this.#onChange();
  }

  /**
   * The prompt as the user has left it.
   * @param {Run} run
   * @param {Prompt} prompt
   * @returns {Prompt}
   */
  overlaid(run, prompt) {
    return { ...prompt, ...this.#drafts.get(this.#key(run, prompt.number))?.fields };
  }

  /** @param {string} session */
  unsaved(session) {
    return [...this.#drafts]
      .filter(([key, draft]) => sameSession(draft.session, session) || this.#failures.has(key))
      .map(([key, draft]) => ({ key, draft, failure: this.#failures.get(key) }));
  }

  /** @param {string} key */
  discard(key) {
    this.#store(key, undefined);
    this.#onChange();
  }

  /**
   * Send everything now. Resolves to whether the session has nothing left that may still be saved.
   * @param {string} session
   */
  async flush(session) {
    await this.#send(true);
    return !this.unsaved(session).some(({ failure }) => failure && PASSING.includes(failure.code));
  }

  /**
   * @param {string} key
   * @param {Draft | undefined} draft
   */
  #store(key, draft) {
    keep(key, draft);
    if (draft) return void this.#drafts.set(key, draft);
    this.#drafts.delete(key);
    this.#failures.delete(key);
  }

  /** @param {number} delay */
  #schedule(delay) {
    clearTimeout(this.#timer);
    if (this.#drafts.size) this.#timer = setTimeout(() => this.#send(false), delay);
  }

  /** @param {boolean} refusedToo */
  #send(refusedToo) {
    this.#sending = this.#sending.then(async () => {
      for (const [key, draft] of this.#drafts) {
        if (refusedToo || PASSING.includes(this.#failures.get(key)?.code ?? "offline")) await this.#sendOne(key, draft);
      }
      if ([...this.#failures.values()].some((failure) => PASSING.includes(failure.code))) this.#schedule(RETRY_MS);
    });
    return this.#sending;
  }

  /**
   * @param {string} key
   * @param {Draft} draft
   */
  async #sendOne(key, draft) {
    const { session, run, runId, prompt, fields } = draft;
    const body = { session, run, run_id: runId, prompts: { [prompt]: fields } };
    try {
      await this.#client.post("feedback", body, { signal: AbortSignal.timeout(70_000) });
    } catch (error) {
      if (this.#drafts.has(key)) this.#failures.set(key, asApiError(error));
      return this.#onChange();
    }
    this.saves++;
    this.#failures.delete(key);
    const now = this.#drafts.get(key);
    // More may have been typed meanwhile. It stays, as an edit of what has just been stored.
    const rest = now && { ...now, fields: { ...now.fields, notes_was: fields.notes ?? now.fields.notes_was } };
    this.#store(key, now === draft ? undefined : rest);
    this.#onChange(draft);
  }
}
