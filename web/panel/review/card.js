import { compare, itemsOf } from "../state/runs.js";
import { button, copyButton, el, fill, setText } from "../widgets/dom.js";
import { moreButton } from "./more.js";
import { Stars, Verdict } from "./stars.js";
import { Tile } from "./tile.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Reviewer } from "../state/reviewer.js" */
/** @import { Place, Prompt, Spot } from "../types.js" */
/** @typedef {Record<"enlarge" | "more", (spot: Spot) => void>} Actions */

const NOTE_CHARACTERS = 20_000;

/** One prompt of the run: its pictures, text, stars and note. It is updated in place, so typing is never disturbed. */
export class Card {
  #cursor;
  #reviewer;
  #prompt;
  #actions;
  /** @type {Map<number, Tile>} */
  #tiles = new Map();
  #shownNote = "";
  #images = el("div", { class: "sm-images" });
  #text = el("span", { class: "sm-text" });
  #judging = el("div", { class: "sm-row" });
  #own = el("span", {
    class: "sm-muted",
    title: "The prompt's own stars, while no image has any. Shift+0 clears them.",
  });
  #flags = el("div", { class: "sm-grow" });
  #warning = el("p", { class: "sm-problem" });
  #more = button(this.#text, () => this.#toggleText(), { class: "sm-prompt", "aria-expanded": "false" });
  #moreOfPrompt = moreButton(() => this.#actions.more({ number: this.#prompt.number }), "sm-link");
  #verdict;
  #allStars = new Stars((rating) => this.#reviewer.rateAll(this.#prompt, rating));
  #all = el(
    "div",
    { class: "sm-row sm-all", title: "Rate all of this prompt's images (Shift+1–5)" },
    el("span", { class: "sm-muted" }, "All"),
    this.#allStars.element,
  );

  /**
   * @param {Cursor} cursor
   * @param {Reviewer} reviewer
   * @param {Prompt} prompt
   * @param {Actions} actions
   */
  constructor(cursor, reviewer, prompt, actions) {
    const { number } = prompt;
    this.#cursor = cursor;
    this.#reviewer = reviewer;
    this.#prompt = prompt;
    this.#actions = actions;
    this.#verdict = new Verdict(reviewer);
    this.copy = copyButton(`Copy prompt ${number}`, () => this.#text.textContent ?? "");
    this.note = el("textarea", {
      class: "sm-note",
      rows: 1,
      placeholder: "Add a note",
      "aria-label": `Note on prompt ${number}`,
      onfocus: () => cursor.stay(),
      oninput: () => this.#typed(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#leaveNote(event),
    });
    const entered = (/** @type {Event} */ event) => this.#entered(event);
    this.element = el(
      "article",
      { class: "sm-card", tabindex: -1, "aria-label": `Prompt ${number}`, onfocusin: entered, onpointerdown: entered },
      this.#images,
      this.#more,
      this.#warning,
      el("div", { class: "sm-row sm-verdict" }, this.#judging, this.#own, this.#flags, this.#moreOfPrompt, this.copy),
      this.note,
    );
  }

  /** The selected picture, or else the whole card. */
  get selection() {
    return this.element.querySelector(".sm-selected") ?? this.element;
  }

  /**
   * @param {Prompt} prompt
   * @param {Spot | undefined} selected
   */
  show(prompt, selected) {
    this.#prompt = prompt;
    const active = selected?.number === prompt.number;
    this.element.classList.toggle("sm-active", active);
    this.element.tabIndex = active ? 0 : -1;
    const { run, aim } = this.#cursor;
    setText(this.#text, prompt.text || (run?.dropped ? "(This prompt's text was not kept.)" : "(No prompt)"));
    this.#more.hidden = this.copy.hidden = Boolean(run?.imported && !prompt.text);
    this.#moreOfPrompt.hidden = prompt.pictures.length > 0;
    this.#moreOfPrompt.setAttribute("aria-pressed", String(aim.isAt(run, itemsOf([prompt])[0])));
    const tooLong = prompt.notes.length > NOTE_CHARACTERS && `A note holds ${NOTE_CHARACTERS} characters. Shorten it.`;
    setText(this.#warning, tooLong || prompt.warning || "");
    this.#showTiles(selected);
    this.#showStars();
    this.#showNote(prompt.notes);
  }

  /** @param {Place} earlier */
  flagRepeat(earlier) {
    const title = `Nearly the same as run ${earlier.run}, prompt ${earlier.number}`;
    const go = () => this.#cursor.goTo(earlier);
    fill(this.#flags, button(`Repeats run ${earlier.run}`, go, { class: "sm-link sm-one-line", title }));
  }

  /** @param {Spot | undefined} selected */
  #showTiles(selected) {
    const before = this.#tiles;
    this.#tiles = new Map();
    for (const item of itemsOf([this.#prompt])) {
      if (!item.shown) continue;
      const { workspace, aim, run } = this.#cursor;
      const [open, more] = [() => this.#actions.enlarge(item), () => this.#actions.more(item)];
      const tile = before.get(item.shown.number) ?? new Tile(workspace.client, this.#reviewer, open, more);
      tile.more.setAttribute("aria-pressed", String(aim.isAt(run, item)));
      tile.show(item, item.shown, Boolean(selected && !compare(item, selected)));
      this.#tiles.set(item.shown.number, tile);
    }
    if (String([...before.keys()]) === String([...this.#tiles.keys()])) return;
    fill(this.#images, ...[...this.#tiles.values()].map((tile) => tile.element));
  }

  #showStars() {
    const { pictures, number, rating } = this.#prompt;
    const control = pictures.length > 1 ? this.#all : this.#verdict.element;
    if (this.#judging.firstChild !== control) fill(this.#judging, control);
    const ratings = new Set(pictures.filter((picture) => !picture.flawed).map((picture) => picture.rating));
    this.#allStars.show(ratings.size === 1 ? [...ratings][0] : 0, `prompt ${number}`);
    this.#verdict.show(itemsOf([this.#prompt])[0], `prompt ${number}`);
    const own = rating && pictures.length && !pictures.some((picture) => picture.rating);
    setText(this.#own, own ? `Prompt: ${rating}★` : "");
  }

  /** @param {Event} event The panel itself also moves the focus, to the selection; that must not give up a move. */
  #entered({ type, target }) {
    const { number, pictures } = this.#prompt;
    const { selected } = this.#cursor;
    const inTile = [...this.#tiles].find(([, tile]) => tile.element.contains(/** @type {Node} */ (target)))?.[0];
    const picture = inTile ?? (selected?.number === number ? selected.picture : pictures.at(0)?.number);
    const moved = !selected || compare({ number, picture }, selected);
    if (type === "pointerdown" || moved) this.#cursor.select({ number, picture });
  }

  #toggleText() {
    if (getSelection()?.toString()) return;
    this.#more.setAttribute("aria-expanded", String(this.#more.getAttribute("aria-expanded") !== "true"));
  }

  #typed() {
    const notes_was = this.#shownNote;
    this.#shownNote = this.note.value;
    this.#cursor.change(this.#prompt.number, { notes: this.note.value, notes_was });
  }

  /** @param {string} notes */
  #showNote(notes) {
    if (notes === this.#shownNote) return;
    // Counted from the end, since another tab's lines are put in above.
    const fromEnd = this.note.value.length - this.note.selectionEnd;
    this.note.value = this.#shownNote = notes;
    if (document.activeElement === this.note)
      this.note.selectionStart = this.note.selectionEnd = notes.length - fromEnd;
  }

  /** @param {KeyboardEvent} event */
  #leaveNote(event) {
    if (event.key !== "Escape" || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    this.element.focus({ preventScroll: true });
  }
}
