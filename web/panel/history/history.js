import { chart } from "./chart.js";
import { asApiError } from "../state/client.js";
import { button, counted, el, fill, message, setText, when } from "../widgets/dom.js";

/** @import { ApiError } from "../state/client.js" */
/** @import { Cursor } from "../state/cursor.js" */
/** @import { Place, Prompt, RunHeading, TrendPoint } from "../types.js" */

const PAGE = 30;
const MOST_AT_ONCE = 200;
const FILTERS = [
  ["", "All ratings"],
  ["5", "5 stars"],
  ["4,5", "4–5 stars"],
  ["3", "3 stars"],
  ["1,2", "1–2 stars"],
  ["0", "Unrated"],
];

/** Every run as a grid, fetched a page at a time as it scrolls into view. */
export class History {
  #cursor;
  #open;
  #asked = 0;
  #typing = 0;
  #search = el("input", {
    type: "search",
    class: "sm-grow",
    placeholder: "Search prompts and notes",
    "aria-label": "Search prompts and notes",
    oninput: () => this.#searchSoon(),
  });
  #stars = el(
    "select",
    { "aria-label": "Filter by stars", onchange: () => this.#searchSoon() },
    ...FILTERS.map(([value, label]) => el("option", { value }, label)),
  );
  #jump = el("input", {
    class: "sm-jump",
    inputmode: "numeric",
    placeholder: "Go to run",
    "aria-label": "Go to run",
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && this.#goToRun(),
  });
  #summary = el("p", { class: "sm-muted", role: "status" });
  #chart = el("div");
  #runs = el("div", { class: "sm-runs" });
  #more = button("Show older runs", () => this.#load(this.#runs.childElementCount, PAGE), { hidden: true });
  #scroll = el(
    "div",
    { class: "sm-scroll sm-stack", tabindex: -1 },
    this.#chart,
    this.#summary,
    this.#runs,
    this.#more,
  );
  element = el(
    "div",
    { class: "sm-view" },
    el("div", { class: "sm-row sm-navigator" }, this.#search, this.#stars, this.#jump),
    this.#scroll,
  );

  /**
   * @param {Cursor} cursor
   * @param {(place: Place) => void} open
   */
  constructor(cursor, open) {
    this.#cursor = cursor;
    this.#open = open;
    const reached = (/** @type {IntersectionObserverEntry[]} */ [end]) => end.isIntersecting && this.#more.click();
    new IntersectionObserver(reached, { root: this.#scroll, rootMargin: "800px" }).observe(this.#more);
  }

  async refresh() {
    const shown = this.#runs.childElementCount;
    // Deep in a long history, a redraw would lose the user's place.
    if (shown <= MOST_AT_ONCE || !this.#scroll.scrollTop)
      await this.#load(0, Math.min(Math.max(PAGE, shown), MOST_AT_ONCE));
  }

  #searchSoon() {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#load(0, PAGE).then(() => (this.#scroll.scrollTop = 0)), 120);
  }

  async #goToRun() {
    const { session, workspace } = this.#cursor;
    const answer = await workspace.client.get("run", { session, run: this.#jump.value.trim() }).catch(asApiError);
    if (answer instanceof Error) setText(this.#summary, answer.message);
    else this.#open({ run: answer.run, number: 1 });
  }

  /**
   * @param {number} offset
   * @param {number} limit
   */
  async #load(offset, limit) {
    const { session, workspace } = this.#cursor;
    const [asked, search, stars] = [++this.#asked, this.#search.value, this.#stars.value];
    /** @type {{total: number, runs: RunHeading[], trend: TrendPoint[]} | ApiError} */
    const page = await workspace.client.get("history", { session, search, stars, offset, limit }).catch(asApiError);
    if (asked !== this.#asked) return;
    if (page instanceof Error) return setText(this.#summary, page.message);
    const rows = page.runs.map((run) => this.#row(run));
    if (offset) this.#runs.append(...rows);
    else fill(this.#runs, ...rows);
    const filtered = search.trim() || stars;
    const nothing = filtered
      ? message("Nothing matches", "Try fewer words, or all ratings.")
      : message("No runs yet", "Press Run, and each run will be listed here.");
    fill(this.#chart, page.total ? !filtered && chart(page.trend) : nothing);
    setText(this.#summary, page.total ? `${counted(page.total, "run")}${filtered ? " found" : ""}` : "");
    this.#more.hidden = offset + rows.length >= page.total;
  }

  /** @param {RunHeading} run */
  #row(run) {
    const time = run.created && el("span", { class: "sm-muted" }, when(run.created));
    return el(
      "div",
      { class: "sm-run" },
      el("div", { class: "sm-row" }, el("strong", {}, `Run ${run.run}`), time),
      el("div", { class: "sm-tiles" }, ...run.prompts.map((prompt) => this.#tile(run.run, prompt))),
    );
  }

  /**
   * @param {number} run
   * @param {Prompt} prompt
   */
  #tile(run, prompt) {
    const url = prompt.images[Math.max(0, prompt.image_numbers.indexOf(prompt.best_image ?? -1))];
    const src = url && this.#cursor.workspace.client.url(`${url}&size=250`);
    const text = prompt.text.slice(0, 300);
    const picture = src && el("img", { loading: "lazy", decoding: "async", draggable: "false", src, alt: "" });
    const badge = [prompt.rating && `${prompt.rating}★`, prompt.notes && "note"].filter(Boolean).join(" · ");
    return el(
      "button",
      {
        class: "sm-thumbnail",
        title: [text, prompt.notes.slice(0, 300)].filter(Boolean).join("\n\nNote: "),
        onclick: () => this.#open({ run, number: prompt.number }),
      },
      picture,
      el("span", { class: "sm-unseen" }, `Run ${run}, prompt ${prompt.number}:`),
      el("span", { class: picture ? "sm-unseen" : "sm-text" }, text),
      badge && el("span", { class: "sm-badge" }, badge),
    );
  }
}
