import { counted, el, fill, iconButton } from "../widgets/dom.js";

/** @import { Query } from "../types.js" */

const TYPING_MS = 250;
const FILTERS = [
  ["", "All ratings"],
  ["4,5", "4–5 stars"],
  ["1,2", "1–2 stars"],
  ...[5, 4, 3, 2, 1].map((stars) => [String(stars), counted(stars, "star")]),
  ["0", "Unrated"],
  ["flawed", "Flawed"],
];
const ORDERS = [
  ["", "Newest first"],
  ["promising", "Most promising"],
  ["informative", "Most informative"],
  ["meaning", "By meaning"],
];
const SOURCES = [
  ["", "All runs"],
  ["0", "Not imported"],
  ["1", "Imported"],
];

/** What the artist is looking for in History. */
export class Search {
  #changed;
  #typing = 0;
  #similarTo = "";
  words = el("input", {
    type: "search",
    class: "sm-grow",
    placeholder: "Search prompts, notes, models",
    "aria-label": "Search prompts, notes, models and LoRAs",
    oninput: () => this.#leaveSimilar(),
  });
  #filter = menu("Filter by stars", FILTERS, () => this.#changeSoon());
  #order = menu("Order", ORDERS, () => this.#leaveSimilar());
  #source = menu("Source", SOURCES, () => this.#changeSoon());
  menus = el("div", { class: "sm-row sm-menus" }, this.#filter, this.#order, this.#source);
  /** Names the picture whose likes are on show. */
  reminder = el("div", { class: "sm-row sm-notice" });

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /** @returns {Query} */
  get query() {
    const stars = this.#filter.value === "flawed" ? { flawed: 1 } : { stars: this.#filter.value };
    const filter = { ...stars, imported: this.#source.value };
    if (this.#similarTo) return { ...filter, similar: this.#similarTo };
    const order = this.#order.value === "meaning" ? { meaning: 1 } : { order: this.#order.value };
    return { ...filter, ...order, search: this.words.value.trim() };
  }

  /** @param {boolean} isMixed Whether the session has both imported runs and others. */
  offerSources(isMixed) {
    this.#source.hidden = !isMixed && !this.#source.value && this.#source !== document.activeElement;
  }

  /**
   * @param {string} picture
   * @param {string} name
   */
  findSimilar(picture, name) {
    this.#similarTo = picture;
    const back = iconButton("close", "Stop showing similar pictures", () => this.#leaveSimilar());
    fill(this.reminder, el("span", { class: "sm-grow" }, `Pictures like ${name}`), back);
    this.#changed();
  }

  forgetSession() {
    this.#forgetSimilar();
    this.#source.value = "";
    this.offerSources(false);
  }

  #forgetSimilar() {
    this.#similarTo = "";
    fill(this.reminder);
  }

  #leaveSimilar() {
    this.#forgetSimilar();
    this.#changeSoon();
  }

  #changeSoon() {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(this.#changed, TYPING_MS);
  }
}

/**
 * @param {string} label
 * @param {string[][]} options
 * @param {() => void} onchange
 */
function menu(label, options, onchange) {
  return el(
    "select",
    { "aria-label": label, onchange },
    ...options.map(([value, text]) => el("option", { value }, text)),
  );
}
