import { Shelf, stopKey, stopsOf } from "../state/shelf.js";
import { counted, el, fill, message, setText } from "../widgets/dom.js";
import { chart } from "./chart.js";
import { Grid } from "./grid.js";
import { Rows } from "./rows.js";
import { Space } from "./space.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Actions } from "./tiles.js" */
/** @import { Outline, Stop } from "../types.js" */

const RANKINGS = {
  promising: "the unrated first, by the stars that you are likely to give",
  informative: "those whose rating teaches the most first",
  similar: "the most alike first",
  meaning: "the closest in meaning first",
};

/** One session's list in History: run by run, or with a filter as one grid. */
export class Listing {
  /** @type {Outline | undefined} */
  outline;
  /** @type {Stop[]} */
  stops = [];
  /** The server has another list by now. */
  isBehind = false;
  #shelf;
  #rows;
  #chart = el("div");
  problem = el("p", { class: "sm-problem", role: "alert" });
  element = el("div", { class: "sm-view" });

  /**
   * @param {Cursor} cursor
   * @param {Actions} actions
   */
  constructor({ workspace, feed }, actions) {
    this.feed = feed;
    this.#shelf = new Shelf(workspace, feed, () => this.#draw());
    this.#rows = new Rows(this.#shelf, actions, this.#chart, new Space(workspace.client).element);
    this.grid = new Grid(this.#shelf, actions);
  }

  get count() {
    return this.outline?.runs?.length ?? this.stops.length;
  }

  get summary() {
    const { runs, ranked } = this.outline ?? {};
    const counting = counted(this.count, runs ? "run" : "result");
    return !this.count ? "" : ranked ? `${counting}, ${RANKINGS[ranked]}` : counting;
  }

  /**
   * No tile moves unasked, but for the artist's own runs as they are made.
   * @param {Outline} outline
   * @param {"new search" | "asked" | "unasked"} occasion
   */
  take(outline, occasion) {
    const before = this.outline;
    const isNew = occasion === "new search" || outline.identity !== before?.identity || !this.count;
    const stays = !isNew && occasion === "unasked";
    if (outline.runs) {
      const known = new Set(before?.runs?.map(([, id]) => id));
      const runs = outline.runs.filter(([, id, imported]) => !stays || !imported || known.has(id));
      [this.outline, this.stops, this.isBehind] = [{ ...outline, runs }, [], runs.length < outline.runs.length];
      this.#showAs(this.#rows.element, message("No runs yet", "Press Run, and each run will be listed here."));
      fill(this.#chart, chart(outline.trend));
      this.#rows.show(runs, isNew);
      return;
    }
    const stops = stopsOf(outline);
    this.isBehind = stays && stops.map(stopKey).join() !== this.stops.map(stopKey).join();
    if (stays) return;
    [this.outline, this.stops] = [outline, stops];
    const advice = outline.ranked === "informative" ? "Only unrated pictures are listed in this order." : "";
    this.#showAs(this.grid.element, message("Nothing matches", advice || "Try fewer words, or all ratings."));
    this.grid.show(stops, isNew ? "top" : outline.ranked ? "rank" : "picture");
  }

  /** Bring the tiles in view up to date, where they are. */
  renew() {
    this.#shelf.outdate();
    this.#draw();
  }

  returnToPlace() {
    this.#rows.returnToPlace();
    this.grid.returnToPlace();
  }

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} nothing
   */
  #showAs(list, nothing) {
    if (!this.count) fill(this.element, nothing);
    else if (this.element.firstChild !== list) fill(this.element, list);
  }

  #draw() {
    this.#rows.draw();
    this.grid.draw();
    setText(this.problem, (this.count && this.#shelf.error?.message) || "");
  }
}
