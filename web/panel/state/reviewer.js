/** What the artist can do to the run on show, by key or by click. */

import { Judge } from "./judge.js";
import { beside, isJudged } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { KeyVerdict } from "./judge.js" */
/** @import { Item } from "./runs.js" */
/** @import { Goal, Place, Run, TrashItem } from "../types.js" */
/** @typedef {(text: string, undo?: () => Promise<void>) => void} Say */

export class Reviewer extends Judge {
  #cursor;

  /** @param {Cursor} cursor */
  constructor(cursor) {
    super((prompt, fields) => cursor.change(prompt, fields));
    this.#cursor = cursor;
  }

  /** What a key would act on. */
  get target() {
    return this.#cursor.phase === "showing" ? this.#cursor.selected : undefined;
  }

  /** @param {KeyVerdict} verdict */
  judgeAndMoveOn(verdict) {
    const judged = this.target && this.give(this.target, verdict);
    const next = judged && beside(this.#cursor.items, judged, 1);
    if (next) this.#cursor.select(next);
    else if (judged) this.turn("next");
  }

  /** @param {number} way 1 or -1. It gives up a move that has stalled. */
  step(way) {
    const cursor = this.#cursor;
    const { items, spot, selected, phase } = cursor;
    const item = beside(items, spot, way) ?? selected ?? beside(items, spot, -way);
    if (item && phase !== "moving") cursor.select(item);
  }

  /** @param {"previous" | "next"} way */
  turn(way) {
    const run = this.#cursor.run?.[way];
    if (run) this.#cursor.goTo({ run });
  }

  /** @param {Say} say */
  async goToUnrated(say) {
    const cursor = this.#cursor;
    if (cursor.phase !== "showing") return;
    const here = beside(
      cursor.items.filter((item) => !isJudged(item)),
      cursor.spot,
      1,
    );
    if (here) return cursor.select(here);
    const from = {
      ...cursor.feed.address,
      run: cursor.run?.run,
      prompt: cursor.spot.number,
      picture: cursor.spot.picture,
    };
    await cursor.goAfter(async () => {
      await cursor.workspace.saveFirst(cursor.session);
      /** @type {{next: Place | null}} */
      const { next } = await cursor.workspace.client.get("unrated", from);
      if (!next) say("Every prompt is rated.");
      return next;
    });
  }

  /** @param {Say} say */
  async deleteRun(say) {
    const run = this.#cursor.run;
    if (run) await this.#delete("delete_run", run, {}, { run: run.next ?? null }, say, `Run ${run.run}`);
  }

  /**
   * @param {Item} item
   * @param {Place} then What to select afterwards.
   * @param {Say} say
   */
  async deletePicture({ number, picture }, then, say) {
    const run = this.#cursor.run;
    if (run) await this.#delete("delete_image", run, { prompt: number, image: picture }, then, say, "The image");
  }

  /**
   * @param {string} route
   * @param {Run} run
   * @param {{prompt?: number, image?: number | null}} part
   * @param {Goal} then
   * @param {Say} say
   * @param {string} name
   */
  async #delete(route, run, part, then, say, name) {
    const cursor = this.#cursor;
    if (cursor.phase !== "showing") return;
    const undo = async (/** @type {string} */ id) => {
      /** @type {(restored: TrashItem) => Goal} */
      const place = (restored) => ({ run: restored.run, number: part.prompt, picture: part.image });
      await cursor.goAfter(() => cursor.workspace.restore(id).then(place));
    };
    await cursor.goAfter(async () => {
      const item = await cursor.workspace.trash(route, run, part);
      say(`${name} is in the trash.`, () => undo(item));
      return then;
    });
  }
}
