/** What the lightbox steps through when it is opened in Review: the pictures of the cursor's run. */

import { beside, compare } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { KeyVerdict } from "./judge.js" */
/** @import { Item } from "./runs.js" */
/** @import { Reviewer, Say } from "./reviewer.js" */
/** @import { Frame, Reel, Spot } from "../types.js" */

/** @type {[string, string]} */
export const DELETED = ["This image has been deleted", "The arrows lead to the others."];

/** @implements {Reel} */
export class RunReel {
  blank = DELETED;
  /** @type {Reel["upcoming"]} */
  upcoming = [];
  #cursor;
  #reviewer;
  /** @type {Spot | undefined} */
  #pinned;

  /**
   * @param {Cursor} cursor
   * @param {Reviewer} reviewer
   */
  constructor(cursor, reviewer) {
    this.#cursor = cursor;
    this.#reviewer = reviewer;
  }

  get title() {
    return `Run ${this.#cursor.run?.run}`;
  }

  get isOver() {
    return !this.#cursor.items.some((item) => item.shown);
  }

  get current() {
    return this.#framed(this.#cursor.selected);
  }

  get pinned() {
    const { items, spot } = this.#cursor;
    return this.#framed(items.find((item) => this.#isPinned(item) && compare(item, spot)));
  }

  get target() {
    return this.#framed(this.#reviewer.target);
  }

  prepare() {
    if (!this.pinned) this.#pinned = undefined;
  }

  /** @param {number} way */
  step(way) {
    const others = this.#others;
    const next = beside(others, this.#cursor.spot, way) ?? others.at(way > 0 ? 0 : -1);
    if (next && this.#cursor.phase !== "moving") this.#cursor.select(next);
  }

  togglePin() {
    this.#pinned = this.#pinned || this.#others.length < 2 ? undefined : this.#reviewer.target;
    if (this.#pinned) this.step(1);
  }

  /** @param {KeyVerdict} verdict */
  judgeAndMoveOn(verdict) {
    const item = this.target;
    const judged = item && this.#reviewer.give(item, verdict);
    const next = judged && beside(this.#others, judged, 1);
    if (next) this.#cursor.select(next);
  }

  /**
   * @param {Frame} frame
   * @param {Say} say
   */
  remove(frame, say) {
    const [{ spot }, others] = [this.#cursor, this.#others];
    const heir = compare(frame, spot)
      ? spot
      : (beside(others, spot, 1) ?? beside(others, spot, -1) ?? this.#pinned ?? spot);
    return this.#reviewer.deletePicture(frame, { run: frame.run.run, number: heir.number, picture: heir.picture }, say);
  }

  /** The pictures that can be stepped through. */
  get #others() {
    return this.#cursor.items.filter((item) => item.shown && !this.#isPinned(item));
  }

  /** @param {Item} item */
  #isPinned(item) {
    return this.#pinned && !compare(item, this.#pinned);
  }

  /**
   * @param {Item | undefined} item
   * @returns {Frame | undefined}
   */
  #framed(item) {
    const { run } = this.#cursor;
    return run && item?.shown ? { ...item, run, judge: this.#reviewer } : undefined;
  }
}
