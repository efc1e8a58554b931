/** Where a panel is in a session, and the run that it shows. */

import { asApiError, sameSession } from "./client.js";

/** @import { ApiError } from "./client.js" */
/** @import { Draft } from "./outbox.js" */
/** @import { Fields, Place, Run } from "../types.js" */
/** @import { Workspace } from "./workspace.js" */

/** A new run does not replace the one on show this soon after a rating: the next key would land on it. */
const SETTLE_MS = 2000;

/**
 * The last place in each session, for the panel that replaces this one after an undo or a change of workflow tab.
 * @type {Map<string, {run: number | null, prompt: number}>}
 */
const places = new Map();

export class Cursor {
  session = "";
  /** @type {Run | null} */
  run = null;
  /** @type {ApiError | null} */
  error = null;
  /** A run of null follows the latest. */
  #place = { run: /** @type {number | null} */ (null), prompt: 1 };
  #asked = 0;
  #underway = 0;
  #ratedAt = 0;
  /** The user has asked for another run, and it has not come yet. */
  #moving = false;
  #loading = Promise.resolve();
  #onChange;
  #isBusy;

  /**
   * @param {Workspace} workspace
   * @param {() => void} onChange
   * @param {() => boolean} isBusy Whether the user is in the middle of something with the run on show.
   */
  constructor(workspace, onChange, isBusy) {
    this.workspace = workspace;
    this.#onChange = onChange;
    this.#isBusy = isBusy;
  }

  get prompts() {
    const { run, workspace } = this;
    return run ? run.prompts.map((prompt) => workspace.outbox.overlaid(run, prompt)) : [];
  }

  get active() {
    const prompts = this.prompts;
    return prompts.find((prompt) => prompt.number === this.#place.prompt) ?? prompts.at(0);
  }

  /** @param {string} session */
  open(session) {
    this.session = session;
    this.#place = { ...(places.get(session) ?? { run: null, prompt: 1 }) };
    this.run = this.error = null;
    this.#onChange();
    return this.load();
  }

  /** @param {number} prompt */
  select(prompt) {
    this.#place.prompt = prompt;
    places.set(this.session, this.#place);
    this.#onChange();
  }

  /**
   * @param {number | null} run
   * @param {number} [prompt]
   */
  goTo(run, prompt = 1) {
    this.#place = { run, prompt };
    places.set(this.session, this.#place);
    this.#moving = true;
    return this.load();
  }

  /** @param {number} by Moves within the run, and says whether it could. */
  step(by) {
    const numbers = this.prompts.map((prompt) => prompt.number);
    const number = numbers[numbers.indexOf(this.active?.number ?? 0) + by];
    if (number) this.select(number);
    return Boolean(number);
  }

  /** Resolves to whether there was one. */
  async goToUnrated() {
    await this.workspace.outbox.flush(this.session);
    const from = { session: this.session, run: this.run?.run, prompt: this.active?.number };
    /** @type {{next: Place | null}} */
    const { next } = await this.workspace.client.get("unrated", from);
    if (next) await this.goTo(next.run, next.number);
    return Boolean(next);
  }

  /**
   * @param {number} prompt
   * @param {Fields} fields
   */
  change(prompt, fields) {
    this.#ratedAt = Date.now();
    if (this.run) this.workspace.outbox.put(this.run, prompt, fields);
  }

  /** @param {Draft} saved */
  acknowledge(saved) {
    if (!sameSession(saved.session, this.session)) return;
    const prompt = this.run?.run_id === saved.runId && this.run.prompts.find((p) => p.number === saved.prompt);
    if (prompt) Object.assign(prompt, saved.fields);
    this.load();
  }

  poll() {
    if (!this.#underway) this.load();
  }

  load() {
    return (this.#loading = this.#fetch());
  }

  /** @returns {Promise<void>} */
  async #fetch() {
    const { client, outbox } = this.workspace;
    const [asked, saves, wanted] = [++this.#asked, outbox.saves, this.#place.run];
    if (!this.session.trim()) return;
    this.#underway++;
    /** @type {Run | ApiError} */
    let answer = await client.get("run", { session: this.session, run: wanted }).catch(asApiError);
    if (!this.#moving && wanted === null && this.#wouldInterrupt(answer)) {
      const same = await client.get("run", { session: this.session, run: this.run?.run }).catch(asApiError);
      if (same.run_id === this.run?.run_id) answer = same;
    }
    this.#underway--;
    if (asked !== this.#asked) return this.#loading;
    if (saves !== outbox.saves) return this.load();
    if (answer instanceof Error && answer.code === "not_found" && wanted !== null) return this.goTo(null);
    this.#show(answer);
  }

  /** @param {Run | ApiError} answer */
  #wouldInterrupt(answer) {
    if (answer instanceof Error || !this.run || answer.run <= this.run.run) return false;
    const midway = Date.now() - this.#ratedAt < SETTLE_MS && this.prompts.some((prompt) => !prompt.rating);
    return midway || this.#isBusy();
  }

  /** @param {Run | ApiError} answer */
  #show(answer) {
    if (answer instanceof Error) this.error = answer;
    else {
      if (!this.#moving && this.run && answer.run_id !== this.run.run_id) this.#place.prompt = 1;
      if (answer.run === answer.latest) this.#place.run = null;
      [this.run, this.error] = [answer, null];
    }
    this.#moving = false;
    this.#onChange();
  }
}
