/** @import { Item } from "./runs.js" */
/** @import { Fields, Prompt, Spot } from "../types.js" */
/** @typedef {{rating: number, all?: boolean} | "flawed"} KeyVerdict */

/** Turns stars and marks on one run's pictures into edits. */
export class Judge {
  #change;

  /** @param {(prompt: number, fields: Fields) => void} change */
  constructor(change) {
    this.#change = change;
  }

  /**
   * @param {Item} item
   * @param {number} rating
   */
  rate(item, rating) {
    if (item.shown) this.#change(item.number, { pictures: { [item.shown.number]: { rating, flawed: false } } });
    else this.rateAll(item.prompt, rating);
  }

  /**
   * @param {Prompt} prompt
   * @param {number} rating
   */
  rateAll(prompt, rating) {
    const seen = prompt.pictures.filter((picture) => !picture.flawed).map((picture) => picture.number);
    this.#change(prompt.number, { rating, seen });
  }

  /** @param {Item} item */
  toggleFlawed({ number, shown }) {
    if (shown) this.#change(number, { pictures: { [shown.number]: { rating: 0, flawed: !shown.flawed } } });
  }

  /** @param {Item} item */
  toggleBest({ number, prompt, picture }) {
    this.#change(number, { best_image: prompt.best_image === picture ? null : picture });
  }

  /**
   * @param {Item} item
   * @param {KeyVerdict} verdict
   * @returns {Spot | undefined} The spot to move on from, unless a verdict was taken back.
   */
  give(item, verdict) {
    if (verdict === "flawed") {
      this.toggleFlawed(item);
      return item.shown && !item.shown.flawed ? item : undefined;
    }
    if (verdict.all) this.rateAll(item.prompt, verdict.rating);
    else this.rate(item, verdict.rating);
    if (!verdict.rating) return undefined;
    return verdict.all ? { number: item.number, picture: Infinity } : item;
  }
}
