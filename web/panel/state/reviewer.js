/** What the artist can do to the run on show, by key or by click. */

import { ApiError } from "./client.js";
import { beside, isJudged } from "./runs.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Item } from "./runs.js" */
/** @import { Goal, Place, Prompt, Run, TrashItem } from "../types.js" */
/** @typedef {(text: string, undo?: () => Promise<void>) => void} Say */

export class Reviewer {
  #cursor;

  /** @param {Cursor} cursor */
  constructor(cursor) {
    this.#cursor = cursor;
  }

  /** What a key would act on. */
  get target() {
    return this.#cursor.phase === "showing" ? this.#cursor.selected : undefined;
  }

  /**
   * @param {Item} item
   * @param {number} rating
   */
  rate(item, rating) {
    if (item.shown) this.#cursor.change(item.number, { pictures: { [item.shown.number]: { rating, flawed: false } } });
    else this.rateAll(item.prompt, rating);
  }

  /**
   * @param {Prompt} prompt
   * @param {number} rating
   */
  rateAll(prompt, rating) {
    const seen = prompt.pictures.filter((picture) => !picture.flawed).map((picture) => picture.number);
    this.#cursor.change(prompt.number, { rating, seen });
  }

  /** @param {Item} item */
  toggleFlawed({ number, shown }) {
    if (shown) this.#cursor.change(number, { pictures: { [shown.number]: { rating: 0, flawed: !shown.flawed } } });
  }

  /** @param {Item} item */
  toggleBest({ number, prompt, picture }) {
    this.#cursor.change(number, { best_image: prompt.best_image === picture ? null : picture });
  }

  /**
   * A key's verdict on the target. Returns the spot to move on from, unless it was taken back or there is no target.
   * @param {{rating: number, all?: boolean} | "flawed"} verdict
   */
  judge(verdict) {
    const item = this.target;
    if (!item) return undefined;
    if (verdict === "flawed") {
      this.toggleFlawed(item);
      return item.shown && !item.shown.flawed ? item : undefined;
    }
    if (verdict.all) this.rateAll(item.prompt, verdict.rating);
    else this.rate(item, verdict.rating);
    if (!verdict.rating) return undefined;
    return verdict.all ? { number: item.number, picture: Infinity } : item;
  }

  /** @param {Parameters<Reviewer["judge"]>[0]} verdict */
  judgeAndMoveOn(verdict) {
    const judged = this.judge(verdict);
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
      await this.#save();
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
  async #delete(route, { session, identity, run, run_id }, part, then, say, name) {
    const cursor = this.#cursor;
    if (cursor.phase !== "showing") return;
    const undo = async (/** @type {string} */ id) => {
      /** @type {(restored: TrashItem) => Goal} */
      const place = (restored) => ({ run: restored.run, number: part.prompt, picture: part.image });
      await cursor.goAfter(() => cursor.workspace.restore(id).then(place));
    };
    await cursor.goAfter(async () => {
      await this.#save();
      const { item } = await cursor.workspace.client.post(route, { session, identity, run, run_id, ...part });
      say(`${name} is in the trash.`, () => undo(item));
      return then;
    });
  }

  async #save() {
    const { workspace, session } = this.#cursor;
    if (!(await workspace.outbox.flush(session))) throw new ApiError({ error: "Your changes must be saved first." });
  }
}
