import { asApiError } from "../state/client.js";
import { Tour } from "../state/tour.js";
import { button, el, fill, setText } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { Export } from "./export.js";
import { Listing } from "./listing.js";
import { Loader } from "./loader.js";
import { Search } from "./search.js";

/** @import { Review } from "../review/review.js" */
/** @import { Cursor } from "../state/cursor.js" */
/** @import { Actions } from "./tiles.js" */
/** @import { Goal, Outline, Query, Stop } from "../types.js" */

/** The whole session, or what a filter leaves of it. */
export class History {
  #cursor;
  #review;
  /** @type {Actions} */
  #actions;
  /** @type {Listing | undefined} */
  #listing;
  /** @type {Query | undefined} The search that the list on show answers. */
  #answered;
  /** @type {{question: string, again: boolean} | undefined} The last request, while it is under way. */
  #asking;
  #wantsUpdate = false;
  #refreshIfShown = () => this.element.isConnected && this.refresh();
  #loader = new Loader(() => this.#ask());
  #notice = new Notice();
  #search = new Search(() => this.#ask());
  #jump = el("input", {
    class: "sm-jump",
    inputmode: "numeric",
    placeholder: "Go to run",
    "aria-label": "Go to run",
    oninput: () => this.#notice.clear(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && this.#goToRun(),
  });
  #summary = el("span", { class: "sm-muted sm-grow sm-one-line", role: "status" });
  #update = button("Update", () => this.#bringUpToDate(), {
    class: "sm-button sm-primary",
    title: "The list has changed since it was shown",
  });
  #rate = button("Rate these", () => this.#browse(), { title: "One after another, with the keys 1–5" });
  #export = button("Export", () => this.#exportSelection(), { "aria-label": "Export selection" });
  #body = el("div", { class: "sm-view" });
  element = el(
    "div",
    { class: "sm-view sm-history", tabindex: -1 },
    el("div", { class: "sm-row sm-wrap sm-navigator" }, this.#search.words, this.#jump, this.#search.menus),
    el("div", { class: "sm-row sm-navigator sm-totals" }, this.#summary, this.#update, this.#rate, this.#export),
    this.#search.reminder,
    this.#notice.element,
    this.#loader.problem,
    this.#body,
  );

  /**
   * @param {Cursor} cursor
   * @param {(goal: Goal) => void} open
   * @param {Review} review It has the panel's lightbox.
   */
  constructor(cursor, open, review) {
    this.#cursor = cursor;
    this.#review = review;
    this.#export.append(el("span", { class: "sm-if-wide" }, " selection"));
    this.#actions = {
      client: cursor.workspace.client,
      open,
      enlarge: (stop) => this.#browse(stop),
      more: (run, item) => review.notice.attempt(cursor.aim.set(run, item)),
      findSimilar: (picture, name) => this.#search.findSimilar(picture, name),
    };
  }

  /** @param {boolean} [isEntered] */
  async refresh(isEntered) {
    if (this.#listing?.feed !== this.#cursor.feed) this.#startSession();
    // Each rating in the lightbox would have the whole list made again, behind it.
    const lightbox = this.#review.lightbox?.dialog;
    if (lightbox?.open) return lightbox.addEventListener("close", this.#refreshIfShown);
    this.#wantsUpdate ||= Boolean(isEntered);
    if (isEntered) this.#listing?.returnToPlace();
    this.#listing?.renew();
    await this.#ask();
  }

  /** A tile that outstayed its session would open the run of that number in another. */
  #startSession() {
    this.#listing = new Listing(this.#cursor, this.#actions);
    this.#answered = this.#asking = undefined;
    this.#search.forgetSession();
    fill(this.#body, this.#listing.problem, this.#listing.element);
  }

  /** A long list takes a while to make, so the same is never asked for twice at once. */
  async #ask() {
    const [listing, query] = [this.#listing, this.#search.query];
    if (!listing) return;
    const question = JSON.stringify([listing.feed.session, query]);
    if (this.#asking?.question === question) return void (this.#asking.again = true);
    const [asking, isAsked] = [{ question, again: false }, this.#wantsUpdate];
    this.#asking = asking;
    this.#describe();
    const request = this.#cursor.workspace.client.get("outline", { ...listing.feed.address, ...query });
    /** @type {Outline | undefined} */
    const outline = await this.#loader.load(request, question);
    if (this.#asking !== asking) return;
    this.#asking = undefined;
    if (outline) {
      listing.take(outline, !same(query, this.#answered) ? "new search" : isAsked ? "asked" : "unasked");
      this.#search.offerSources(outline.mixed);
      this.#answered = query;
      if (isAsked) this.#wantsUpdate = false;
    }
    this.#describe();
    if (asking.again && this.element.isConnected) await this.#ask();
  }

  #describe() {
    const listing = this.#listing;
    const isLooking = this.#asking && !same(this.#search.query, this.#answered);
    setText(this.#summary, (this.#summary.title = isLooking ? "Looking…" : (listing?.summary ?? "")));
    const hiding = new Map([
      [this.#update, !listing?.isBehind || this.#wantsUpdate],
      [this.#rate, !listing?.count || listing.outline?.ranked !== "informative"],
      [this.#export, !listing?.count],
    ]);
    for (const [control, hidden] of hiding) {
      if (hidden && control === document.activeElement) this.element.focus({ preventScroll: true });
      control.hidden = hidden;
    }
  }

  #bringUpToDate() {
    this.#wantsUpdate = true;
    this.#ask();
  }

  async #goToRun() {
    const [session, run] = [this.#cursor.session, this.#jump.value.trim()];
    if (!run) return;
    const answer = await this.#cursor.workspace.client.get("run", { session, run, predicted: 0 }).catch(asApiError);
    const stillWanted = session === this.#cursor.session && run === this.#jump.value.trim();
    if (!stillWanted || !this.element.isConnected) return;
    if (answer instanceof Error) this.#notice.fail(answer.message);
    else this.#actions.open({ run: answer.run, number: 1 });
  }

  /** @param {Stop} [first] */
  #browse(first) {
    const listing = this.#listing;
    if (!listing) return;
    const { stops, outline } = listing;
    const query = outline?.ranked === "informative" ? this.#answered : undefined;
    const tour = new Tour(this.#cursor, { stops, first, query });
    tour.altered = this.#refreshIfShown;
    this.#review.browse(tour).addEventListener("close", () => listing.grid.reveal(tour.stop));
  }

  /** The list behind the dialog is brought up to date, since that is what will be exported. */
  #exportSelection() {
    this.#bringUpToDate();
    new Export(this.#cursor.workspace, this.#cursor.feed, this.#search.query);
  }
}

/**
 * @param {Query} first
 * @param {Query | undefined} second
 */
function same(first, second) {
  return JSON.stringify(first) === JSON.stringify(second);
}
