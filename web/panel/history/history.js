import { asApiError } from "../state/client.js";
import { button, counted, el, fill, message, setText } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { chart } from "./chart.js";
import { Loader } from "./loader.js";
import { Rows } from "./rows.js";
import { Space } from "./space.js";
import { runRow } from "./tiles.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Goal } from "../types.js" */
/** @import { Page } from "./types.js" */

const PAGE = 30;
const MOST_AT_ONCE = 200;
const FILTERS = [
  ["", "All ratings"],
  ["4,5", "4–5 stars"],
  ["1,2", "1–2 stars"],
  ...[5, 4, 3, 2, 1].map((stars) => [String(stars), counted(stars, "star")]),
  ["0", "Unrated"],
  ["flawed", "Flawed"],
];

/** Every run as a grid, fetched a page at a time as it scrolls into view. */
export class History {
  #cursor;
  #open;
  #session = "";
  /** The search that the rows on show answer. */
  #answered = "";
  #typing = 0;
  #loader = new Loader(() => this.refresh());
  #notice = new Notice();
  #search = el("input", {
    type: "search",
    class: "sm-grow",
    placeholder: "Search prompts, notes, models",
    "aria-label": "Search prompts, notes, models and LoRAs",
    oninput: () => this.#searchSoon(),
  });
  #filter = el(
    "select",
    { "aria-label": "Filter by stars", onchange: () => this.#searchSoon() },
    ...FILTERS.map(([value, label]) => el("option", { value }, label)),
  );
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
  #more = button("Show older runs", () => this.#showOlder(), { hidden: true });
  #scroll = el("div", { class: "sm-scroll sm-stack", tabindex: -1 });
  #rows = new Rows(this.#scroll, (run) => runRow(run, this.#cursor.workspace.client, this.#open));
  element = el(
    "div",
    { class: "sm-view sm-history" },
    el("div", { class: "sm-row sm-wrap sm-navigator" }, this.#search, this.#filter, this.#jump),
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
    this.#open = open;
    const totals = el("div", { class: "sm-row sm-totals" }, this.#summary, new Space(cursor.workspace.client).element);
    fill(this.#scroll, this.#chart, totals, this.#rows.element, this.#more);
    const reached = (/** @type {IntersectionObserverEntry[]} */ ends) =>
      ends.at(-1)?.isIntersecting && this.#showOlder();
    new IntersectionObserver(reached, { root: this.#scroll, rootMargin: "800px" }).observe(this.#more);
  }

  async refresh() {
    this.#notice.clear();
    if (this.#session !== this.#cursor.session) this.#forgetSession();
    this.#rows.returnToPlace();
    await this.#showFromNewest();
  }

  /** A tile that outstayed its session would open the run of that number in another. */
  #forgetSession() {
    this.#session = this.#cursor.session;
    this.#rows.clear();
    fill(this.#chart);
    setText(this.#summary, "");
    this.#more.hidden = true;
  }

  get #query() {
    const filter = this.#filter.value === "flawed" ? { flawed: 1 } : { stars: this.#filter.value };
    return { session: this.#session, search: this.#search.value.trim(), ...filter };
  }

  #searchSoon() {
    clearTimeout(this.#typing);
    this.#notice.clear();
    this.#typing = setTimeout(() => this.#showFromNewest(), 120);
  }

  async #goToRun() {
    const [session, run] = [this.#session, this.#jump.value.trim()];
    if (!run) return;
    const answer = await this.#cursor.workspace.client.get("run", { session, run }).catch(asApiError);
    const stillWanted = this.element.isConnected && session === this.#session && run === this.#jump.value.trim();
    if (!stillWanted) return;
    if (answer instanceof Error) this.#notice.fail(answer.message);
    else this.#open({ run: answer.run, number: 1 });
  }

  /** Fetch the runs down to a little below the artist's place, which a new search has yet to get. */
  async #showFromNewest() {
    const query = this.#query;
    const isNew = () => JSON.stringify(query) !== this.#answered;
    const count = isNew() ? PAGE : this.#rows.passed + 2 * PAGE;
    const page = await this.#loader.load(this.#fetch(query, 0, count), query);
    if (!page) return;
    if (isNew()) this.#rows.clear();
    this.#answered = JSON.stringify(query);
    const filtered = Boolean(query.search || this.#filter.value);
    const nothing = filtered
      ? message("Nothing matches", "Try fewer words, or all ratings.")
      : message("No runs yet", "Press Run, and each run will be listed here.");
    fill(this.#chart, page.total ? !filtered && chart(page.trend) : nothing);
    setText(this.#summary, page.total ? `${counted(page.total, "run")}${filtered ? " found" : ""}` : "");
    this.#rows.show(page.runs);
    this.#more.hidden = this.#rows.count >= page.total;
  }

  async #showOlder() {
    const [query, offset] = [this.#query, this.#rows.count];
    if (JSON.stringify(query) !== this.#answered) return;
    const page = await this.#loader.load(this.#fetch(query, offset, PAGE), query);
    if (!page || offset !== this.#rows.count) return;
    this.#rows.add(page.runs);
    this.#more.hidden = offset + page.runs.length >= page.total;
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
