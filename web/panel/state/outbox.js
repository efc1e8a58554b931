/**
 * Edits on their way to the server. They are kept in the browser until it has acknowledged them, and belong to no
 * panel, so they outlive navigation, undo, a reload and a server restart.
 *
 * An edit is a note or a mark (stars, flawed, best), and saving either twice equals saving it once:
 * - A note builds on the one before. It keeps its author and number, by which the server knows a repeat; it is sealed
 *   before it is first sent; and the prompt's later notes wait behind it.
 * - A mark carries the time at which it was made, and the server keeps the newest. So one that is refused holds up
 *   nothing, and is sent later under a new number.
 */

import { asApiError, sameSession } from "./client.js";
import { Drafts } from "./drafts.js";
import { edited, ofOneSession } from "./runs.js";

/** @import { ApiError } from "./client.js" */
/** @import { Edit, Environment, Fields, Part, Run } from "../types.js" */

const TYPING_PAUSE_MS = 400;
const RETRY_MS = 2000;
/** Longer than the server waits for a session's lock. */
const PATIENCE_MS = 70_000;

export class Outbox {
  /** @type {Edit[]} */
  #edits;
  /** @type {WeakMap<Edit, ApiError>} */
  #failures = new WeakMap();
  #drafts;
  #environment;
  #onChange;
  #count = 0;
  #madeAt = 0;
  #serverAhead = 0;
  #sending = Promise.resolve();
  #cancelTimer = () => {};

  /**
   * @param {Environment} environment
   * @param {(saved?: Edit) => void} onChange
   */
  constructor(environment, onChange) {
    this.#environment = environment;
    this.#onChange = onChange;
    this.#drafts = new Drafts(environment);
    this.#edits = this.#drafts.adopt();
    this.#drafts.convertOld((target, fields) => this.#add({ ...target, fields, madeAt: environment.clock.now() }));
    this.sendIn(0);
  }

  /** @param {Run} run Has just arrived, with its session's present name, and the clock that times every device's edits. */
  learnFrom(run) {
    this.#serverAhead = run.now * 1000 - this.#environment.clock.now();
    for (const edit of this.#edits) if (ofOneSession(edit, run)) edit.session = run.session;
  }

  /**
   * @param {Part} run
   * @param {number} prompt
   * @param {Fields} fields A note, or marks.
   */
  put({ session, identity, run, run_id: runId }, prompt, fields) {
    this.#madeAt = Math.max(this.#madeAt + 1, Math.floor(this.#environment.clock.now() + this.#serverAhead));
    const edit = { session, identity, run, runId, prompt, fields, madeAt: this.#madeAt };
    const last = this.#edits.filter((other) => sameNote(other, edit)).at(-1);
    if (last && this.#mayRewrite(last)) {
      this.#remove(last);
      edit.fields = { ...fields, notes_was: last.fields.notes_was };
    }
    this.#add(edit);
    this.sendIn(isNote(edit) ? TYPING_PAUSE_MS : 0);
    this.#onChange();
  }

  /**
   * The run as the artist has left it. A refused note stays in its field, where it can be mended or copied.
   * @template {Part} R
   * @param {R} run
   * @returns {R}
   */
  overlaid(run) {
    return this.#edits.filter((edit) => isNote(edit) || !this.#isRefused(edit)).reduce(edited, run);
  }

  /**
   * The session's edits, and those of any session that have failed.
   * @param {string} session
   */
  unsaved(session) {
    const all = this.#edits.map((edit) => ({ edit, failure: this.#failureOf(edit) }));
    return all.filter(({ edit, failure }) => failure || sameSession(edit.session, session));
  }

  /** @param {Edit[]} edits */
  discard(edits) {
    for (const edit of edits) this.#remove(edit);
    this.#onChange();
  }

  /** Whether closing the page would lose anything. */
  get isKept() {
    return this.#edits.every((edit) => this.#drafts.keep(edit));
  }

  /**
   * Send everything now. Resolves to whether the session has nothing left that may still be saved.
   * @param {string} session
   */
  async flush(session) {
    await this.#send(true);
    return !this.unsaved(session).some(({ edit, failure }) => failure?.mayPass && sameSession(edit.session, session));
  }

  /** @param {number} delay */
  sendIn(delay) {
    this.#cancelTimer();
    if (this.#edits.length) this.#cancelTimer = this.#environment.clock.after(delay, () => this.#send(false));
  }

  /** @param {Omit<Edit, "author" | "number">} content */
  #add(content) {
    const edit = { ...content, author: this.#environment.author, number: ++this.#count };
    this.#edits.push(edit);
    this.#drafts.keep(edit);
  }

  /** @param {Edit} edit */
  #remove(edit) {
    this.#edits = this.#edits.filter((other) => other !== edit);
    this.#drafts.drop(edit);
  }

  /** @param {Edit} note Only one that the server cannot have taken. */
  #mayRewrite(note) {
    return this.#failures.get(note)?.code === "invalid" || !(note.sealed || this.#drafts.isShared(note));
  }

  /** @param {Edit} edit A note that waits behind another shares its fate. */
  #failureOf(edit) {
    return this.#failures.get(this.#edits.find((other) => sameNote(other, edit)) ?? edit);
  }

  /** @param {Edit} edit */
  #isRefused(edit) {
    return this.#failureOf(edit)?.mayPass === false;
  }

  /** @param {boolean} refusedToo */
  #send(refusedToo) {
    return (this.#sending = this.#sending.then(async () => {
      for (const edit of [...this.#edits]) {
        const inTurn = this.#edits.find((other) => other === edit || sameNote(other, edit)) === edit;
        if (!inTurn || (this.#isRefused(edit) && !refusedToo)) continue;
        const failure = await this.#sendOne(edit);
        if (failure?.code !== "offline") continue;
        // The others would each wait as long for the same answer.
        for (const other of this.#edits) if (!this.#isRefused(other)) this.#failures.set(other, failure);
        this.#onChange();
        break;
      }
      if (this.#edits.some((edit) => this.#failureOf(edit)?.mayPass)) this.sendIn(RETRY_MS);
    }));
  }

  /** @param {Edit} edit */
  async #sendOne(edit) {
    const { client, author } = this.#environment;
    const { session, identity, run, runId, prompt, fields, madeAt } = edit;
    edit.sealed = true;
    // Under a name of their own, so that no mark's number gets ahead of a note that is waiting.
    const name = isNote(edit)
      ? { author: edit.author, number: edit.number }
      : { author: `${author}+`, number: ++this.#count };
    const body = { session, identity, run, run_id: runId, prompts: { [prompt]: fields } };
    const answer = await client
      .post("feedback", { ...body, edit: { ...name, made_at: madeAt / 1000 } }, PATIENCE_MS)
      .catch(asApiError);
    const failure = answer instanceof Error ? /** @type {ApiError} */ (answer) : undefined;
    if (failure) this.#failures.set(edit, failure);
    else this.#remove(edit);
    this.#onChange(failure ? undefined : edit);
    return failure;
  }
}

/** @param {Pick<Edit, "fields">} edit */
function isNote(edit) {
  return "notes" in edit.fields;
}

/**
 * @param {Omit<Edit, "author" | "number">} first
 * @param {Omit<Edit, "author" | "number">} second
 */
function sameNote(first, second) {
  const place = first.run === second.run && first.runId === second.runId && first.prompt === second.prompt;
  return isNote(first) && isNote(second) && place && ofOneSession(first, second);
}
