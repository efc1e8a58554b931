/** What all the panels of a page share: the API, the outbox, the pauses, and a clock that keeps them current. */

import { asApiError, Client, sameSession } from "./client.js";
import { Outbox } from "./outbox.js";
import { chime } from "../widgets/sound.js";

/** @import { ApiError } from "./client.js" */
/** @import { Draft } from "./outbox.js" */
/** @import { Pause, TrashItem } from "../types.js" */
/**
 * @typedef {object} Watcher
 * @property {() => boolean} [poll] Fetch again if on screen, and say whether it was.
 * @property {(saved?: Draft) => void} [draftsChanged]
 * @property {() => void} pausesChanged
 */

/** Other workers, and edits by hand, send no event. */
const POLL_MS = 1500;

export class Workspace {
  /** @type {(Pause & {deadline: number | null})[]} */
  pauses = [];
  /**
   * Weak, because ComfyUI can drop a node without telling it.
   * @type {Set<WeakRef<Watcher>>}
   */
  #watchers = new Set();
  #asked = 0;

  /** @param {(path: string) => string} url */
  constructor(url) {
    this.client = new Client(url);
    this.outbox = new Outbox(this.client, (saved) => this.#each((watcher) => watcher.draftsChanged?.(saved)));
    setInterval(() => this.poll(), POLL_MS);
    document.addEventListener("visibilitychange", () => this.poll());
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
    if (watched) this.fetchPauses();
  }

  async fetchPauses() {
    const asked = ++this.#asked;
    /** @type {{pauses: Pause[]} | ApiError} */
    const answer = await this.client.get("pauses").catch(asApiError);
    if (asked !== this.#asked || !("pauses" in answer)) return;
    const tokens = (/** @type {Pause[]} */ pauses) => pauses.map((pause) => pause.token);
    const before = tokens(this.pauses);
    if (String(before) === String(tokens(answer.pauses))) return;
    if (answer.pauses.some((pause) => !before.includes(pause.token))) chime();
    this.pauses = answer.pauses.map((pause) => ({
      ...pause,
      deadline: pause.seconds_left === null ? null : Date.now() + pause.seconds_left * 1000,
    }));
    this.#each((watcher) => watcher.pausesChanged());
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

  /** @param {string} token Of the pause whose job is to end. */
  async cancel(token) {
    await this.client.post("cancel", { token });
    await this.fetchPauses();
  }

  /** @param {string} session */
  pausesOf(session) {
    return this.pauses.filter((pause) => sameSession(pause.session, session));
  }

  /**
   * Save, and only then let the workflow go on, since it acts on the ratings.
   * @param {string} session
   */
  async saveAndContinue(session) {
    const waiting = this.pausesOf(session);
    if (!(await this.outbox.flush(session))) return false;
    for (const { token } of waiting) await this.client.post("resume", { token }).catch(asApiError);
    await this.fetchPauses();
    return true;
  }
}
