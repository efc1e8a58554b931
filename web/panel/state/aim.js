/** "More like this": the picture or prompt that the session's next run is to focus on. */

import { compare, runKey } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Item } from "./runs.js" */
/** @import { Focus, RunHeading } from "../types.js" */

const PATIENCE_MS = 70_000;

/** Unlike a rating, a choice that fails is not sent again later: by then the run that it was meant for may be over. */
export class Aim {
  #cursor;
  #changed;
  /** @type {{feed: Feed, focus: Focus | null} | undefined} The last choice, until the server has answered it. */
  #pending;
  /** Choices go one after another, so that the last one stands. Resolves when all are answered. */
  settled = Promise.resolve();

  /**
   * @param {Cursor} cursor
   * @param {() => void} changed
   */
  constructor(cursor, changed) {
    this.#cursor = cursor;
    this.#changed = changed;
  }

  get isPending() {
    return this.#pending?.feed === this.#cursor.feed;
  }

  get focus() {
    return this.#pending && this.isPending ? this.#pending.focus : this.#cursor.feed.focus;
  }

  /**
   * @param {RunHeading | null} run
   * @param {Item} item
   */
  isAt(run, item) {
    const focus = this.focus;
    return Boolean(focus && runKey(focus) === runKey(run) && !compare(focus, item));
  }

  /**
   * Like the next two, it throws an ApiError if the server does not take it.
   * @param {RunHeading} run
   * @param {Item} item
   */
  set({ run, run_id }, { number, picture, prompt, shown }) {
    return this.#send({ run, run_id, number, picture, text: prompt.text, url: shown?.url ?? null });
  }

  /**
   * @param {RunHeading} run
   * @param {Item} item
   */
  toggle(run, item) {
    return this.isAt(run, item) ? this.clear() : this.set(run, item);
  }

  clear() {
    return this.#send(null);
  }

  /** @param {Focus | null} focus */
  async #send(focus) {
    const { feed, workspace } = this.#cursor;
    const place = focus && { run: focus.run, run_id: focus.run_id, prompt: focus.number, image: focus.picture };
    const pending = (this.#pending = { feed, focus });
    const sent = this.settled.then(() => workspace.client.post("focus", { ...feed.address, ...place }, PATIENCE_MS));
    this.settled = sent.catch(() => {});
    this.#changed();
    try {
      await sent;
      feed.focused(focus);
    } finally {
      if (this.#pending === pending) this.#pending = undefined;
      this.#changed();
    }
  }
}
