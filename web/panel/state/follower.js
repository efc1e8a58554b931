/** When a panel may turn to a newer run without being asked, and to which. */

import { isJudged } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Environment } from "../types.js" */

const IDLE_MS = 3000;

export class Follower {
  #clock;
  #activeAt = -Infinity;
  /** The artist has not gone back to an older run. */
  #keepsUp = true;
  /** The artist has asked for the first run that comes after this one. */
  #expectedAfter = Infinity;
  #followedPause = "";

  /** @param {Environment["clock"]} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  get isIdle() {
    return this.#clock.now() - this.#activeAt >= IDLE_MS;
  }

  /** The artist is here, and may be about to do something. */
  stir() {
    this.#activeAt = this.#clock.now();
  }

  /** The artist has done something with the run on show. */
  touch() {
    this.stir();
    this.#expectedAfter = Infinity;
  }

  /** @param {number} latest */
  expectAfter(latest) {
    this.#expectedAfter = latest;
    this.#activeAt = -Infinity;
  }

  /**
   * @param {Cursor} cursor
   * @param {boolean} asked
   */
  arrived({ run, pause }, asked) {
    this.#keepsUp = !asked || !run?.next;
    this.#expectedAfter = Infinity;
    if (pause?.runs.includes(run?.run ?? 0)) this.#followedPause = pause.token;
  }

  /**
   * @param {Cursor} cursor
   * @returns {{run: number | null} | undefined} A run of null is the latest.
   */
  goal({ run, gone, items, pause }) {
    if (!run || !this.isIdle) return undefined;
    const expected = gone ? this.#expectedAfter < Infinity : run.latest > this.#expectedAfter;
    if (expected) return { run: null };
    if (!items.every(isJudged)) return undefined;
    if (gone) return { run: null };
    if (pause && pause.token !== this.#followedPause && !pause.runs.includes(run.run)) return { run: pause.runs[0] };
    return this.#keepsUp && run.next ? { run: run.next } : undefined;
  }
}
