import { button, counted, el, fill, iconButton, message } from "../widgets/dom.js";

/** @import { Client } from "../state/client.js" */
/** @import { Place } from "../types.js" */
/** @import { Learned, Look, Means, Trait, Winner } from "./types.js" */

/** @type {Record<string, string>} */
const KINDS = { model: "Model", lora: "LoRA", "lora strength": "LoRA strength", cfg: "CFG" };

/** What has been learned, with its evidence. */
export class Findings {
  #client;
  #open;
  #dismiss;
  #drawn = "";
  /** @type {Set<string>} */
  #unfolded = new Set();
  element = el("div", { class: "sm-stack" });

  /**
   * @param {Client} client
   * @param {(place: Place) => void} open
   * @param {(phrase: string, dismissed: boolean) => unknown} dismiss
   */
  constructor(client, open, dismiss) {
    this.#client = client;
    this.#open = open;
    this.#dismiss = dismiss;
  }

  clear() {
    this.#drawn = "";
    fill(this.element);
  }

  /** @param {Learned} learned */
  show(learned) {
    // A button that is replaced between press and release is not clicked.
    const drawn = JSON.stringify({ ...learned, rules: undefined, everywhere: undefined, inherit_from: undefined });
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const { replicate, avoid, looks, trying, winners, dismissed, ratings } = learned;
    const traits = [...looks, ...replicate, ...avoid];
    const advice = `${counted(ratings, "rating")} so far. Keep rating, the poor ones too: only what is clear gets named.`;
    fill(
      this.element,
      ratings > 0 && el("h2", {}, "How well it knows you"),
      ratings > 0 && el("p", {}, accuracyInWords(learned)),
      !traits.length && !trying.length && message("No clear traits yet", advice),
      ...section("You like", traits.filter(({ effect }) => effect > 0).map(this.#traitRow)),
      ...section("You dislike", traits.filter(({ effect }) => effect < 0).map(this.#traitRow)),
      ...section("Being tried, until your ratings say more", trying.map(this.#traitRow)),
      ...section("Models and settings", winners.map(winnerRow)),
      ...section("Dismissed", dismissed.map(this.#dismissedRow)),
    );
  }

  /** @param {Trait} trait */
  #traitRow = (trait) => {
    const { phrase, examples } = trait;
    const label = (/** @type {Trait["examples"][0]} */ one) => `${one.rating}★ Run ${one.run}: ${one.text}`;
    const links = examples.map((one) => button(label(one), () => this.#open(one), { class: "sm-link sm-one-line" }));
    const pictures = examples.flatMap((one) => {
      if (!one.url) return [];
      const src = this.#client.url(`${one.url}&size=250`);
      const attributes = {
        class: "sm-thumbnail",
        "aria-label": label(one).slice(0, 200),
        onclick: () => this.#open(one),
      };
      const badge = el("span", { class: "sm-badge" }, `${one.rating}★`);
      return el("button", attributes, el("img", { src, alt: "", loading: "lazy", draggable: "false" }), badge);
    });
    const [summary, reason] =
      "aspect" in trait ? aboutLook(trait) : [figures(trait, counted(trait.count, "prompt")), means(trait)];
    const details = el(
      "details",
      {
        open: this.#unfolded.has(phrase),
        ontoggle: () => (details.open ? this.#unfolded.add(phrase) : this.#unfolded.delete(phrase)),
      },
      el("summary", {}, el("strong", {}, phrase), summary),
      el("div", { class: "sm-evidence" }, el("p", {}, reason), ...links),
    );
    return el(
      "li",
      { class: `sm-row ${sideOf(trait)}` },
      el(
        "div",
        { class: "sm-grow" },
        details,
        pictures.length > 0 && el("div", { class: "sm-witnesses" }, ...pictures),
      ),
      iconButton("close", `Dismiss ${phrase}`, () => this.#dismiss(phrase, true)),
    );
  };

  /** @param {string} phrase */
  #dismissedRow = (phrase) => {
    const control = button("Bring back", () => this.#dismiss(phrase, false), { "aria-label": `Bring back ${phrase}` });
    return el("li", { class: "sm-row" }, el("span", { class: "sm-grow" }, phrase), control);
  };
}

/**
 * @param {Look} look
 * @returns {[HTMLElement, string]}
 */
function aboutLook(look) {
  const aspect = look.aspect === "own" ? "from your prompts" : look.aspect;
  const unproven = (/** @type {string} */ origin) =>
    el("span", { class: "sm-muted" }, ` · ${look.effect > 0 ? "asked for" : "avoided"} · ${origin}`);
  if (look.source) return [unproven(`from ${look.source}`), "Inherited. It gives way as you rate in this session."];
  if (look.imported) return [unproven("from imported stars"), "It gives way to the ratings that you make here."];
  if (!look.confidence) return [unproven("a guess"), "The pictures that you liked have it. That may be chance."];
  return [figures(look, aspect), "Found by look or meaning, whatever the words."];
}

/** @param {Winner} winner */
function winnerRow(winner) {
  const kind = KINDS[winner.kind] ?? winner.kind.replace(/^./, (letter) => letter.toUpperCase());
  return el(
    "li",
    { class: sideOf(winner) },
    el("p", {}, `${kind} `, el("strong", {}, winner.value), figures(winner, counted(winner.count, "rating"))),
    el("p", { class: "sm-muted" }, means(winner)),
  );
}

/** @param {Trait | Winner} finding */
function sideOf({ effect }) {
  return `sm-trait ${effect > 0 ? "sm-liked" : "sm-disliked"}`;
}

/**
 * @param {Trait | Winner} finding
 * @param {string} detail
 */
function figures({ effect, confidence }, detail) {
  const size = `${effect > 0 ? "+" : "−"}${Math.abs(effect).toFixed(1)}★`;
  const sureness = confidence >= 0.9 ? "" : confidence >= 0.5 ? " · likely" : " · unsure";
  return el("span", { class: "sm-muted" }, ` ${size} · ${detail}${sureness}`);
}

/** @param {Means} finding */
function means({ mean_with, mean_without }) {
  return `${mean_with.toFixed(1)} stars on average with it, ${mean_without.toFixed(1)} without.`;
}

/** @param {Learned} learned */
function accuracyInWords({ accuracy, sees }) {
  const basis = sees ? "It goes by pictures, meanings, words and settings." : "It goes by words and settings only.";
  if (!accuracy) return `It is too early to tell. ${basis}`;
  const tested = `Tested on your ${counted(accuracy.ratings, "rating")}`;
  if (!accuracy.beats_guessing) return `${tested}, it does no better than guessing so far. ${basis}`;
  return (
    `${tested}, it picks the better of two ${Math.round(100 * accuracy.agreement)}% of the time; a coin gets 50%. ` +
    `Its guess is off by ${accuracy.error.toFixed(1)} stars on average, against ${accuracy.plain_error.toFixed(1)} ` +
    `for always saying your average. ${basis}`
  );
}

/**
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function section(title, rows) {
  return rows.length ? [el("h2", {}, title), el("ul", { class: "sm-list" }, ...rows)] : [];
}
