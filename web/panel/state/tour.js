/**
 * What the lightbox steps through when it is opened on a list of pictures from any runs. It leaves the cursor where it
 * is. A rating takes no picture off the list, and keys act on nothing while the one that is due has not come.
 */

import { asApiError } from "./client.js";
import { Judge } from "./judge.js";
import { DELETED } from "./run_reel.js";
import { placeOf, RETRY_MS, Shelf, stopKey, stopsOf } from "./shelf.js";

/** @import { ApiError } from "./client.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { KeyVerdict } from "./judge.js" */
/** @import { Say } from "./reviewer.js" */
/** @import { Frame, Outline, Query, Reel, Stop } from "../types.js" */

const AHEAD = 12;
const REPLAN_STEPS = 16;

/** @implements {Reel} */
export class Tour {
  changed = () => {};
  /** A picture has gone to the trash, or come back. */
  altered = () => {};
  isOver = false;
  #workspace;
  #feed;
  #shelf;
  #stops;
  #at;
  #furthest = 0;
  /** @type {Stop | undefined} */
  #pinned;
  #isDeleting = false;
  #query;
  #planAt;
  /** @type {ApiError | null} */
  #planError = null;

  /**
   * @param {Cursor} cursor
   * @param {{stops?: Stop[], first?: Stop, query?: Query}} route With a `query`, whose order depends on what is
   * rated, the stops that lie well ahead are asked for again as the artist goes on; without `stops`, at once.
   */
  constructor({ workspace, feed }, { stops = [], first, query }) {
    this.#workspace = workspace;
    this.#feed = feed;
    this.#shelf = new Shelf(workspace, feed, () => this.changed());
    this.#stops = stops.filter(isPicture);
    // A tile outlasts the list that it was drawn from.
    this.#at = first ? this.#stops.findIndex((stop) => stopKey(stop) === stopKey(first)) : 0;
    this.#query = query;
    this.#planAt = stops.length ? this.#at + REPLAN_STEPS : 0;
  }

  /** @returns {Stop | undefined} */
  get stop() {
    return this.#stops[this.#at];
  }

  get title() {
    const place = this.stop && `${(this.#at + 1).toLocaleString()} of ${this.#stops.length.toLocaleString()}`;
    return [place, this.#query && "Press 1–5 to rate"].filter(Boolean).join(" · ") || "Selection";
  }

  get current() {
    return this.#frameAt(this.stop);
  }

  get pinned() {
    return this.#pinned === this.stop ? undefined : this.#frameAt(this.#pinned);
  }

  get target() {
    return this.#isDeleting ? undefined : this.current;
  }

  get upcoming() {
    return [1, 2].flatMap((steps) => this.#frameAt(this.#stops[this.#at + steps])?.shown ?? []);
  }

  /** @returns {[string, string]} */
  get blank() {
    if (this.stop && this.#shelf.itemAt(this.stop) === null) return DELETED;
    const error = this.stop ? this.#shelf.error : this.#planError;
    if (error) return ["The picture cannot be shown", error.message];
    const isComing = this.stop || this.#planAt === Infinity;
    return isComing ? ["Loading…", ""] : [this.#query ? "No unrated picture is left" : "No picture is left", ""];
  }

  prepare() {
    const at = this.#at;
    this.#furthest = Math.max(this.#furthest, at);
    const near = [...this.#stops.slice(at, at + AHEAD), ...this.#stops.slice(Math.max(0, at - 2), at)];
    this.#shelf.want([...near, this.#pinned ?? []].flat().map(placeOf));
    if (this.#query && at >= this.#planAt) this.#plan();
  }

  /** @param {number} way */
  step(way) {
    const count = this.#stops.length;
    if (!count || this.#isDeleting) return;
    this.#at = (this.#at + way + count) % count;
    if (this.stop === this.#pinned) this.#at = (this.#at + way + count) % count;
    this.changed();
  }

  togglePin() {
    this.#pinned = this.pinned || this.#stops.length < 2 || !this.target ? undefined : this.stop;
    if (this.#pinned) this.step(1);
  }

  /** @param {KeyVerdict} verdict */
  judgeAndMoveOn(verdict) {
    const frame = this.target;
    const goesOn = this.#stops.slice(this.#at + 1, this.#at + 3).some((stop) => stop !== this.#pinned);
    if (frame?.judge.give(frame, verdict) && goesOn) this.step(1);
  }

  /**
   * @param {Frame} frame
   * @param {Say} say
   */
  async remove({ run, number, picture }, say) {
    const key = stopKey({ ...run, number, picture: picture ?? null });
    const stop = [this.stop, this.#pinned].find((one) => one && stopKey(one) === key);
    if (!stop || this.#isDeleting) return;
    this.#isDeleting = true;
    const deleting = this.#workspace.trash("delete_image", run, { prompt: number, image: picture });
    const item = await deleting.finally(() => (this.#isDeleting = false));
    const was = this.#stops.indexOf(stop);
    this.#stops.splice(was, 1);
    if (stop === this.#pinned) this.#pinned = undefined;
    this.#settleAt(was < this.#at ? this.#at - 1 : this.#at);
    say("The image is in the trash.", async () => {
      await this.#workspace.restore(item);
      this.#stops.splice(was, 0, stop);
      this.#settleAt(was);
    });
  }

  /** @param {number} at */
  #settleAt(at) {
    this.#at = Math.max(0, Math.min(at, this.#stops.length - 1));
    this.#shelf.outdate();
    this.changed();
    this.altered();
  }

  /**
   * @param {Stop | undefined} stop
   * @returns {Frame | undefined}
   */
  #frameAt(stop) {
    const item = stop && this.#shelf.itemAt(stop);
    if (!item) return undefined;
    return { ...item, judge: new Judge((prompt, fields) => this.#workspace.outbox.put(item.run, prompt, fields)) };
  }

  async #plan() {
    const { client, clock } = this.#workspace;
    this.#planAt = Infinity;
    /** @type {Outline | ApiError} */
    const outline = await client.get("outline", { ...this.#feed.address, ...this.#query }).catch(asApiError);
    this.#planError = outline instanceof Error ? outline : null;
    if (outline instanceof Error) {
      clock.after(RETRY_MS, () => {
        this.#planAt = 0;
        this.changed();
      });
    } else {
      const kept = this.#stops.slice(0, this.#furthest + AHEAD / 2);
      const known = new Set(kept.map(stopKey));
      this.#stops = [...kept, ...stopsOf(outline).filter((stop) => isPicture(stop) && !known.has(stopKey(stop)))];
      this.#planAt = this.#at + REPLAN_STEPS;
    }
    this.changed();
  }
}

/** @param {Stop} stop */
function isPicture({ picture }) {
  return picture !== null;
}
