import { asApiError } from "../state/client.js";
import { button, counted, el, fill, message, setText } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { chart } from "./chart.js";
import { Loader } from "./loader.js";
import { Rows } from "./rows.js";
import { Search } from "./search.js";
import { Space } from "./space.js";
import { rankedTile, runRow } from "./tiles.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Goal } from "../types.js" */
/** @import { Page } from "./types.js" */

const PAGE = 30;
const MOST_AT_ONCE = 200;
const RANKINGS = {
  promising: "the unrated first, by the stars that you are likely to give",
  similar: "the most alike first",
  meaning: "the closest in meaning first",
};

/** Every run as a grid, fetched a page at a time as it scrolls into view. */
export class History {
  #cursor;
  #actions;
  #end;
  #session = "";
  /** The search that the rows on show answer. */
  #answered = "";
  /** @type {Page["ranked"]} */
  #ranked;
  #loader = new Loader(() => this.refresh());
  #notice = new Notice();
  #search = new Search(() => this.#showFromTop());
  #jump = el("input", {
    class: "sm-jump",
    inputmode: "numeric",
    placeholder: "Go to run",
    "aria-label": "Go to run",
    oninput: () => this.#notice.clear(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && this.#goToRun(),
  });
  #summary = el("p", { class: "sm-muted", role: "status" });
  #chart = el("div");
  #more = button("Show more", () => this.#showMore(), { hidden: true });
  #scroll = el("div", { class: "sm-scroll sm-stack", tabindex: -1 });
  #rows = new Rows(this.#scroll);
  element = el(
    "div",
    { class: "sm-view sm-history" },
    el("div", { class: "sm-row sm-wrap sm-navigator" }, ...this.#search.controls, this.#jump),
    this.#search.reminder,
    this.#notice.element,
    this.#loader.problem,
    this.#scroll,
  );

  /**
   * @param {Cursor} cursor
   * @param {(goal: Goal) => void} open
   */
  constructor(cursor, open) {
    this.#cursor = cursor;
    this.#actions = { client: cursor.workspace.client, open, findSimilar: this.#search.findSimilar.bind(this.#search) };
    const totals = el("div", { class: "sm-row sm-totals" }, this.#summary, new Space(cursor.workspace.client).element);
    fill(this.#scroll, this.#chart, totals, this.#rows.element, this.#more);
    const reached = (/** @type {IntersectionObserverEntry[]} */ ends) =>
      ends.at(-1)?.isIntersecting && this.#showMore();
    this.#end = new IntersectionObserver(reached, { root: this.#scroll, rootMargin: "800px" });
  }

  async refresh() {
    if (this.#session !== this.#cursor.session) this.#forgetSession();
    this.#rows.returnToPlace();
    await this.#showFromTop();
  }

  /** A tile that outstayed its session would open the run of that number in another. */
  #forgetSession() {
    this.#session = this.#cursor.session;
    this.#search.forgetSimilar();
    this.#rows.clear();
    fill(this.#chart);
    setText(this.#summary, "");
    this.#more.hidden = true;
  }

  get #query() {
    return { session: this.#session, ...this.#search.query };
  }

  async #goToRun() {
    const [session, run] = [this.#session, this.#jump.value.trim()];
    if (!run) return;
    const answer = await this.#cursor.workspace.client.get("run", { session, run }).catch(asApiError);
    const stillWanted = this.element.isConnected && session === this.#session && run === this.#jump.value.trim();
    if (!stillWanted) return;
    if (answer instanceof Error) this.#notice.fail(answer.message);
    else this.#actions.open({ run: answer.run, number: 1 });
  }

  /** Fetch the runs down to a little below the artist's place, which a new search has yet to get. */
  async #showFromTop() {
    this.#notice.clear();
    const query = this.#query;
    const isNew = () => JSON.stringify(query) !== this.#answered;
    const count = isNew() ? PAGE : this.#rows.passed + 2 * PAGE;
    const page = await this.#loader.load(this.#fetch(query, 0, count), query);
    if (!page) return;
    if (isNew() || page.ranked !== this.#ranked) this.#rows.clear();
    [this.#answered, this.#ranked] = [JSON.stringify(query), page.ranked];
    this.#describe(page);
    this.#rows.element.classList.toggle("sm-ranked", Boolean(page.ranked));
    this.#rows.show(this.#entries(page, 0));
    this.#offerMore(this.#rows.count < page.total);
  }

  /** @param {Page} page */
  #describe({ total, ranked, trend }) {
    const narrowed = this.#search.isNarrowed;
    const nothing =
      narrowed || ranked === "similar"
        ? message("Nothing matches", "Try fewer words, or all ratings.")
        : message("No runs yet", "Press Run, and each run will be listed here.");
    fill(this.#chart, total ? !narrowed && !ranked && chart(trend) : nothing);
    const runs = `${counted(total, "run")}${narrowed ? " found" : ""}`;
    setText(this.#summary, !total ? "" : ranked ? `${counted(total, "result")}, ${RANKINGS[ranked]}` : runs);
  }

  /**
   * In a ranking the artist's place is a rank: a picture that they rate moves far away.
   * @param {Page} page
   * @param {number} offset
   */
  #entries({ runs, ranked }, offset) {
    const draw = ranked ? rankedTile : runRow;
    return runs.map((run, at) => ({
      key: ranked ? -(offset + at) : run.run,
      data: run,
      draw: () => draw(run, this.#actions),
    }));
  }

  /** @param {boolean} isThere */
  #offerMore(isThere) {
    this.#more.hidden = !isThere;
    // Observed afresh, since on a large screen it may never have left the view.
    this.#end.unobserve(this.#more);
    this.#end.observe(this.#more);
  }

  async #showMore() {
    const [query, offset] = [this.#query, this.#rows.count];
    if (JSON.stringify(query) !== this.#answered) return;
    const page = await this.#loader.load(this.#fetch(query, offset, PAGE), query);
    if (!page || offset !== this.#rows.count || page.ranked !== this.#ranked) return;
    this.#rows.add(this.#entries(page, offset));
    this.#offerMore(this.#rows.count > offset && this.#rows.count < page.total);
  }

  /**
   * @param {Record<string, string | number | undefined>} query
   * @param {number} offset
   * @param {number} count
   * @returns {Promise<Page>}
   */
  async #fetch(query, offset, count) {
    const limit = Math.min(count, MOST_AT_ONCE);
    /** @type {Page} */
    const page = await this.#cursor.workspace.client.get("history", { ...query, offset, limit });
    if (count === limit || page.runs.length < limit) return page;
    const rest = await this.#fetch(query, offset + limit, count - limit);
    return { ...page, runs: [...page.runs, ...rest.runs] };
  }
}
