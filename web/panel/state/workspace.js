/** What all the panels of a page share: the API, the outbox, the pauses, and a clock that keeps them current. */

import { Answers } from "./answers.js";
import { ApiError, asApiError, sameSession } from "./client.js";
import { Outbox } from "./outbox.js";

/** @import { Batch, Edit, Environment, Part, Pause, Place, TrashItem } from "../types.js" */
/**
 * @typedef {object} Watcher
 * @property {() => boolean | void} [poll] Fetch again if on screen, and say whether it was.
 * @property {(edit: Edit) => void} [saved] It has left the outbox. All are told before any is asked to draw.
 * @property {(saved?: Edit) => void} [editsChanged]
 * @property {() => void} [pausesChanged] Or the batches.
 */

/** Other workers, and edits by hand, send no event. */
const POLL_MS = 1500;
const RESUME_MS = 30_000;

export class Workspace {
  /** @type {(Pause & {deadline: number | null})[]} */
  pauses = [];
  /** @type {Batch[]} */
  batches = [];
  /**
   * The last place in each session, for the panel that replaces another after an undo or a change of workflow tab.
   * @type {Map<string, Place>}
   */
  places = new Map();
  /**
   * Weak, because ComfyUI can drop a node without telling it.
   * @type {Set<WeakRef<Watcher>>}
   */
  #watchers = new Set();
  #answers = new Answers();
  #underway = 0;
  #chime;

  /** @param {Environment} environment */
  constructor(environment) {
    this.client = environment.client;
    this.clock = environment.clock;
    this.#chime = environment.chime;
    this.outbox = new Outbox(environment, (saved) => {
      if (saved) this.#each((watcher) => watcher.saved?.(saved));
      this.#each((watcher) => watcher.editsChanged?.(saved));
    });
    this.#tick();
  }

  #tick() {
    this.clock.after(POLL_MS, () => this.#tick());
    this.poll();
  }

  /** @param {Watcher} watcher */
  watch(watcher) {
    this.#watchers.add(new WeakRef(watcher));
  }

  /** @param {(watcher: Watcher) => void} visit */
  #each(visit) {
    for (const reference of this.#watchers) {
      const watcher = reference.deref();
      if (watcher) visit(watcher);
      else this.#watchers.delete(reference);
    }
  }

  poll() {
    let watched = this.pauses.length > 0;
    this.#each((watcher) => (watched = Boolean(watcher.poll?.()) || watched));
    if (watched && !this.#underway) this.fetchPauses();
  }

  async fetchPauses() {
    this.#underway++;
    /** @type {{pauses: Pause[], batches: Batch[]} | ApiError | undefined} */
    const answer = await this.#answers.fresh(this.client.get("pauses").catch(asApiError));
    this.#underway--;
    if (answer && "pauses" in answer) this.#take(answer.pauses, answer.batches);
  }

  /**
   * @param {Pause[]} pauses
   * @param {Batch[]} batches
   */
  #take(pauses, batches) {
    const gist = () => JSON.stringify([this.pauses.map(({ token, session }) => [token, session]), this.batches]);
    const before = gist();
    const known = new Map(this.pauses.map((pause) => [pause.token, pause.deadline]));
    this.batches = batches;
    this.pauses = pauses.map((pause) => ({
      ...pause,
      deadline:
        known.get(pause.token) ?? (pause.seconds_left === null ? null : this.clock.now() + pause.seconds_left * 1000),
    }));
    if (pauses.some((pause) => !known.has(pause.token))) this.#chime();
    if (gist() !== before) this.#each((watcher) => watcher.pausesChanged?.());
  }

  /** @param {string} session */
  pausesOf(session) {
    return this.pauses.filter((pause) => sameSession(pause.session, session));
  }

  /**
   * Save, and only then let the workflow go on, since it acts on the ratings. Resolves to whether both were done.
   * @param {string} session
   */
  async saveAndContinue(session) {
    const waiting = this.pausesOf(session);
    if (!(await this.outbox.flush(session))) return false;
    const failures = await Promise.all(waiting.map(({ token }) => this.#end("resume", token).catch(asApiError)));
    return !failures.some(Boolean);
  }

  /** @param {string} token Of the pause whose job is to end. */
  cancel(token) {
    return this.#end("cancel", token);
  }

  /**
   * @param {"resume" | "cancel"} route
   * @param {string} token
   */
  async #end(route, token) {
    await this.client.post(route, { token }, RESUME_MS).catch((error) => {
      if (error.code !== "not_found") throw error;
    });
    this.#answers.forget();
    this.#take(
      this.pauses.filter((pause) => pause.token !== token),
      this.batches,
    );
  }

  /** @param {string} session For what depends on its ratings. Throws if they cannot be saved now. */
  async saveFirst(session) {
    if (!(await this.outbox.flush(session))) throw new ApiError({ error: "Your changes must be saved first." });
  }

  /**
   * @param {string} route
   * @param {Part} run
   * @param {{prompt?: number, image?: number | null}} part
   * @returns {Promise<string>} Its id in the trash.
   */
  async trash(route, { session, identity, run, run_id }, part) {
    await this.saveFirst(session);
    return (await this.client.post(route, { session, identity, run, run_id, ...part })).item;
  }

  /**
   * Bring an item back from the trash, with any edits that were waiting for it.
   * @param {string} id
   * @returns {Promise<TrashItem>}
   */
  async restore(id) {
    const item = await this.client.post("restore", { id });
    await this.outbox.flush(item.name);
    this.poll();
    return item;
  }
}
