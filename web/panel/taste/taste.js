import { asApiError } from "../state/client.js";
import { button, counted, el, fill, iconButton, message, setText } from "../widgets/dom.js";
import { Rules } from "./rules.js";

/** @import { ApiError } from "../state/client.js" */
/** @import { Cursor } from "../state/cursor.js" */
/** @import { Place, Taste as Learned, Trait } from "../types.js" */

/** What has been learned, with its evidence, and the artist's own rules. */
export class Taste {
  #cursor;
  #open;
  #asked = 0;
  /** @type {Set<string>} */
  #unfolded = new Set();
  #traits = el("div", { class: "sm-stack" });
  #problem = el("p", { class: "sm-problem", role: "alert" });
  #rules = new Rules((route, body) => this.#post(route, body));
  element = el("div", { class: "sm-scroll sm-stack", tabindex: -1 }, this.#traits, this.#rules.element, this.#problem);

  /**
   * @param {Cursor} cursor
   * @param {(place: Place) => void} open
   */
  constructor(cursor, open) {
    this.#cursor = cursor;
    this.#open = open;
  }

  async refresh() {
    const { session, workspace } = this.#cursor;
    const asked = ++this.#asked;
    /** @type {Learned | ApiError} */
    const learned = await workspace.client.get("taste", { session }).catch(asApiError);
    if (asked !== this.#asked) return;
    if (learned instanceof Error) return setText(this.#problem, learned.message);
    const { replicate, avoid, dismissed, ratings } = learned;
    const advice = `${counted(ratings, "rating")} so far. Keep rating, the poor prompts too: traits show after a few dozen.`;
    fill(
      this.#traits,
      !replicate.length && !avoid.length && message("No clear traits yet", advice),
      ...section("You like", replicate.map(this.#row)),
      ...section("You dislike", avoid.map(this.#row)),
      ...section("Dismissed", dismissed.map(this.#dismissedRow)),
    );
    this.#rules.show(session, learned.rules);
  }

  /**
   * @param {string} route
   * @param {object} body
   */
  async #post(route, body) {
    const { session, workspace } = this.#cursor;
    const answer = await workspace.client.post(route, { session, ...body }).catch(asApiError);
    setText(this.#problem, answer instanceof Error ? answer.message : "");
    await this.#cursor.load();
    return !(answer instanceof Error);
  }

  /** @param {Trait} trait */
  #row = (trait) => {
    const { phrase, effect, count, confidence } = trait;
    const size = `${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(1)}★`;
    const sureness = confidence >= 0.9 ? "" : confidence >= 0.5 ? " · likely" : " · unsure";
    const examples = trait.examples.map((example) =>
      button(`${example.rating}★ Run ${example.run}: ${example.text}`, () => this.#open(example), {
        class: "sm-link sm-one-line",
      }),
    );
    const means = `${trait.mean_with.toFixed(1)} stars on average with it, ${trait.mean_without.toFixed(1)} without.`;
    const details = el(
      "details",
      {
        class: "sm-grow",
        open: this.#unfolded.has(phrase),
        ontoggle: () => (details.open ? this.#unfolded.add(phrase) : this.#unfolded.delete(phrase)),
      },
      el(
        "summary",
        {},
        el("strong", {}, phrase),
        el("span", { class: "sm-muted" }, ` ${size} · ${counted(count, "prompt")}${sureness}`),
      ),
      el("div", { class: "sm-evidence" }, el("p", {}, means), ...examples),
    );
    const dismiss = iconButton("close", `Dismiss ${phrase}`, () => this.#post("dismiss", { phrase }));
    return el("li", { class: `sm-row sm-trait ${effect > 0 ? "sm-liked" : "sm-disliked"}` }, details, dismiss);
  };

  /** @param {string} phrase */
  #dismissedRow = (phrase) => {
    const undo = () => this.#post("dismiss", { phrase, dismissed: false });
    const control = button("Bring back", undo, { "aria-label": `Bring back ${phrase}` });
    return el("li", { class: "sm-row" }, el("span", { class: "sm-grow" }, phrase), control);
  };
}

/**
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function section(title, rows) {
  return rows.length ? [el("h2", {}, title), el("ul", { class: "sm-list" }, ...rows)] : [];
}
