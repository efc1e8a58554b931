/** The few runs or prompts of a long list that are in view, as the artist has left them. */

import { asApiError } from "./client.js";
import { edited, itemsOf } from "./runs.js";

/** @import { ApiError } from "./client.js" */
/** @import { Feed } from "./feed.js" */
/** @import { Item } from "./runs.js" */
/** @import { Edit, Outline, Part, RunHeading, Stop } from "../types.js" */
/** @import { Workspace } from "./workspace.js" */

const AT_ONCE = 60;
const SPARE = 120;
export const RETRY_MS = 2000;

export class Shelf {
  /** @type {ApiError | null} */
  error = null;
  /** @type {Map<string, {part: Part | null, stamp: string}>} By place, the longest unwanted first. */
  #held = new Map();
  /** @type {Edit[] | undefined} While a request is under way, the edits acknowledged since it left. */
  #savedSince;
  #isResting = false;
  #outdated = 0;
  #workspace;
  #feed;
  #changed;

  /**
   * @param {Workspace} workspace
   * @param {Feed} feed
   * @param {() => void} changed It should call `want` again, if anything is still in view.
   */
  constructor(workspace, feed, changed) {
    this.#workspace = workspace;
    this.#feed = feed;
    this.#changed = changed;
    workspace.watch(this);
  }

  get #stamp() {
    return JSON.stringify([this.#outdated, this.#feed.stamp]);
  }

  /**
   * @param {string} place A run's number, or `placeOf` a stop.
   * @returns {Part | null | undefined} Null if it is not there, and undefined until that is known.
   */
  get(place) {
    const part = this.#held.get(place)?.part;
    return part && this.#workspace.outbox.overlaid(part);
  }

  /**
   * @param {Stop} stop
   * @returns {(Item & {run: Part}) | null | undefined} As from `get`.
   */
  itemAt(stop) {
    const run = this.get(placeOf(stop));
    const items = run?.run_id === stop.run_id ? itemsOf(run.prompts) : [];
    const item = items.find(({ picture }) => picture === (stop.picture ?? picture));
    if (run && item) return { ...item, run };
    return this.#held.get(placeOf(stop))?.stamp === this.#stamp ? null : undefined;
  }

  /** @param {string[]} places All that are wanted now, the most urgent first. */
  want(places) {
    const wanted = new Set(places);
    const spare = [...this.#held.keys()].filter((place) => !wanted.has(place));
    for (const place of spare.slice(0, -SPARE)) this.#held.delete(place);
    const stamp = this.#stamp;
    const due = [...wanted].filter((place) => this.#held.get(place)?.stamp !== stamp);
    if (due.length && !this.#savedSince && !this.#isResting) this.#fetch(due.slice(0, AT_ONCE), stamp);
  }

  /** Pictures come and go without a change to the session's file. */
  outdate() {
    this.#outdated++;
  }

  /** @param {Edit} edit */
  saved(edit) {
    this.#savedSince?.push(edit);
    for (const held of this.#held.values()) held.part &&= edited(held.part, edit);
  }

  editsChanged() {
    this.#changed();
  }

  /**
   * @param {string[]} places
   * @param {string} stamp
   */
  async #fetch(places, stamp) {
    const { client, clock } = this.#workspace;
    const saved = (this.#savedSince = /** @type {Edit[]} */ ([]));
    /** @type {{session: string, identity: string, runs: (RunHeading | null)[]} | ApiError} */
    const answer = await client.get("prompts", { ...this.#feed.address, places: places.join() }).catch(asApiError);
    this.#savedSince = undefined;
    this.error = answer instanceof Error ? answer : null;
    if (answer instanceof Error) {
      this.#isResting = true;
      clock.after(RETRY_MS, () => {
        this.#isResting = false;
        this.#changed();
      });
    } else {
      const { session, identity } = answer;
      for (const [at, run] of answer.runs.entries()) {
        this.#held.delete(places[at]);
        this.#held.set(places[at], { part: run && saved.reduce(edited, { ...run, session, identity }), stamp });
      }
    }
    this.#changed();
  }
}

/** @param {Stop} stop */
export function placeOf({ run, number }) {
  return `${run}-${number}`;
}

/** @param {Stop} stop */
export function stopKey({ run, run_id, number, picture }) {
  return `${run} ${run_id} ${number} ${picture}`;
}

/**
 * @param {Outline} outline
 * @returns {Stop[]}
 */
export function stopsOf({ pictures = [] }) {
  return pictures.map(([run, run_id, number, picture, predicted]) => ({ run, run_id, number, picture, predicted }));
}
