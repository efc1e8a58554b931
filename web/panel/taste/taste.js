import { Loader } from "../history/loader.js";
import { asApiError } from "../state/client.js";
import { button, counted, el, fill, iconButton, message } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { Rules } from "./rules.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Place, Taste as Learned, Trait } from "../types.js" */

/** What has been learned, with its evidence, and the artist's own rules. */
export class Taste {
  #cursor;
  #open;
  #session = "";
  #drawn = "";
  #loader = new Loader(() => this.refresh());
  #notice = new Notice();
  /** @type {Set<string>} */
  #unfolded = new Set();
  #traits = el("div", { class: "sm-stack" });
  #rules = new Rules((old, text) => this.#changeRule(old, text));
  element = el(
    "div",
    { class: "sm-view sm-taste" },
    el("div", { class: "sm-scroll sm-stack", tabindex: -1 }, this.#loader.problem, this.#traits, this.#rules.element),
    this.#notice.element,
  );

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
    if (session !== this.#session) {
      this.#session = session;
      this.#notice.clear();
      this.#drawn = "";
      fill(this.#traits);
      this.#rules.show(session, []);
    }
    /** @type {Learned | undefined} */
    const learned = await this.#loader.load(workspace.client.get("taste", { session }), session);
    if (!learned) return;
    this.#showTraits(learned);
    this.#rules.show(session, learned.rules);
  }

  /** @param {Learned} learned */
  #showTraits({ replicate, avoid, dismissed, ratings }) {
    // A button that is replaced between press and release is not clicked.
    const drawn = JSON.stringify([replicate, avoid, dismissed, ratings]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const advice = `${counted(ratings, "rating")} so far. Keep rating, the poor prompts too: traits show after a few dozen.`;
    fill(
      this.#traits,
      !replicate.length && !avoid.length && message("No clear traits yet", advice),
      ...section("You like", replicate.map(this.#row)),
      ...section("You dislike", avoid.map(this.#row)),
      ...section("Dismissed", dismissed.map(this.#dismissedRow)),
    );
  }

  /**
   * @param {string} phrase
   * @param {boolean} dismissed
   */
  #dismiss(phrase, dismissed) {
    const done = `${dismissed ? "Dismissed" : "Brought back"}: ${phrase}`;
    return this.#change("dismiss", { phrase, dismissed }, { done, body: { phrase, dismissed: !dismissed } });
  }

  /**
   * @param {string} old Empty to add a rule.
   * @param {string} text Empty to remove one.
   */
  #changeRule(old, text) {
    const undo = text ? undefined : { done: `Rule removed: ${old}`, body: { new: old } };
    return this.#change("rule", { old, new: text }, undo);
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {{done: string, body: object}} [undo] What to say, and what to post for Undo.
   */
  async #change(route, body, undo) {
    const session = this.#session;
    const post = async (/** @type {object} */ fields) => {
      await this.#cursor.workspace.client.post(route, { session, ...fields });
      this.refresh();
    };
    const error = await post(body).catch(asApiError);
    if (error) this.#notice.fail(error.message);
    else if (undo) this.#notice.say(undo.done, () => post(undo.body));
    else this.#notice.clear();
    return !error;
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
    const dismiss = iconButton("close", `Dismiss ${phrase}`, () => this.#dismiss(phrase, true));
    return el("li", { class: `sm-row sm-trait ${effect > 0 ? "sm-liked" : "sm-disliked"}` }, details, dismiss);
  };

  /** @param {string} phrase */
  #dismissedRow = (phrase) => {
    const control = button("Bring back", () => this.#dismiss(phrase, false), { "aria-label": `Bring back ${phrase}` });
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
