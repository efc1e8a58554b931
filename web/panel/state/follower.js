/** When a panel may turn to a newer run or picture without being asked, and to which. */

import { compare, isJudged } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Item } from "./runs.js" */
/** @import { Environment, Run, Spot } from "../types.js" */

const IDLE_MS = 3000;

export class Follower {
  #clock;
  #activeAt = -Infinity;
  /** The artist has not gone back to an older run. */
  #keepsUp = true;
  /** The artist has asked for the first run that comes after this one. */
  #expectedAfter = Infinity;
  /** The same prompt again adds to its run, so they have asked for its next picture too. */
  #expectsPicture = false;
  /** @type {{spot: Spot, asked: boolean} | null} */
  #newcomer = null;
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
    this.#expectNothing();
  }

  /** @param {number} latest */
  expectAfter(latest) {
    this.#expectedAfter = latest;
    this.#expectsPicture = true;
    this.#activeAt = -Infinity;
  }

  /**
   * @param {Cursor} cursor
   * @param {boolean} asked
   */
  arrived({ run, pause }, asked) {
    this.#keepsUp = !asked || !run || !nextOwn(run);
    // An import may fill an empty panel while the run that was asked for is still being made.
    if (asked || !run?.imported) this.#expectNothing();
    if (pause?.runs.includes(run?.run ?? 0)) this.#followedPause = pause.token;
  }

  #expectNothing() {
    [this.#expectedAfter, this.#expectsPicture, this.#newcomer] = [Infinity, false, null];
  }

  /**
   * The run on show has been fetched again.
   * @param {Item[]} before
   * @param {Item[]} after
   */
  refreshed(before, after) {
    const asked = this.#expectsPicture;
    if (!asked && !before.every(isJudged)) return;
    const spot = after.find((item) => !isJudged(item) && before.every((old) => compare(old, item)));
    if (spot) [this.#newcomer, this.#expectsPicture] = [{ spot, asked }, false];
  }

  /**
   * The picture to select, once.
   * @param {Cursor} cursor
   */
  takeNewcomer({ items, selected }) {
    if (!this.#newcomer || !this.isIdle) return undefined;
    const { spot, asked } = this.#newcomer;
    this.#newcomer = null;
    return asked || (selected && isJudged(selected)) ? items.find((item) => !compare(item, spot)) : undefined;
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
    return this.#keepsUp && nextOwn(run) ? { run: nextOwn(run) } : undefined;
  }
}

/** @param {Run} run Imported runs are never turned to. */
function nextOwn({ run, imported, next, latest }) {
  if (!imported) return next;
  return latest > run ? latest : null;
}
