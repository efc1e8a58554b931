import { button, copyButton, el, fill, setText } from "../widgets/dom.js";
import { Stars } from "./stars.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Place, Prompt } from "../types.js" */

const NOTE_CHARACTERS = 20_000;
/** Half of a square megapixel, which the JPEG decoder gives for next to nothing. */
const PREVIEW_PIXELS = 500;

/** One prompt of the run: its images, text, stars and note. It is updated in place, so typing is never disturbed. */
export class Card {
  #cursor;
  #number;
  #onOpen;
  #shownImages = "";
  #shownNote = "";
  #images = el("div", { class: "sm-images" });
  #text = el("span", { class: "sm-text" });
  #flags = el("div", { class: "sm-grow" });
  #warning = el("p", { class: "sm-problem" });
  #more = button(this.#text, () => this.#toggleText(), { class: "sm-prompt", "aria-expanded": "false" });

  /**
   * @param {Cursor} cursor
   * @param {number} number
   * @param {(image: number) => void} onOpen
   */
  constructor(cursor, number, onOpen) {
    this.#cursor = cursor;
    this.#number = number;
    this.#onOpen = onOpen;
    this.stars = new Stars(`Rating of prompt ${number}`, (rating) => cursor.change(number, { rating }));
    this.copy = copyButton(`Copy prompt ${number}`, () => this.#text.textContent ?? "");
    this.note = el("textarea", {
      class: "sm-note",
      rows: 1,
      placeholder: "Add a note",
      "aria-label": `Note on prompt ${number}`,
      oninput: () => this.#typed(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#leaveNote(event),
    });
    this.element = el(
      "article",
      { class: "sm-card", tabindex: -1, "aria-label": `Prompt ${number}`, onfocusin: () => cursor.select(number) },
      this.#images,
      this.#more,
      this.#warning,
      el("div", { class: "sm-row sm-verdict" }, this.stars.element, this.#flags, this.copy),
      this.note,
    );
  }

  /**
   * @param {Prompt} prompt
   * @param {boolean} active
   */
  show(prompt, active) {
    this.element.classList.toggle("sm-active", active);
    this.element.tabIndex = active ? 0 : -1;
    setText(this.#text, prompt.text || "(This prompt's text was not kept.)");
    const tooLong = prompt.notes.length > NOTE_CHARACTERS && `A note holds ${NOTE_CHARACTERS} characters. Shorten it.`;
    setText(this.#warning, tooLong || prompt.warning || "");
    this.stars.show(prompt.rating);
    this.#showNote(prompt.notes);
    const images = `${prompt.images} ${prompt.best_image}`;
    if (images !== this.#shownImages) fill(this.#images, ...prompt.images.map((_, at) => this.#thumbnail(prompt, at)));
    this.#shownImages = images;
  }

  /** @param {Place} earlier */
  flagRepeat(earlier) {
    const title = `Nearly the same as run ${earlier.run}, prompt ${earlier.number}`;
    const go = () => this.#cursor.goTo(earlier.run, earlier.number);
    fill(this.#flags, button(`Repeats run ${earlier.run}`, go, { class: "sm-link sm-one-line", title }));
  }

  /**
   * @param {Prompt} prompt
   * @param {number} at
   */
  #thumbnail(prompt, at) {
    const best = prompt.image_numbers[at] === prompt.best_image;
    const src = this.#cursor.workspace.client.url(`${prompt.images[at]}&size=${PREVIEW_PIXELS}`);
    const alt = `Prompt ${this.#number}, image ${at + 1}${best ? ", marked best" : ""}`;
    const image = el("img", { loading: "lazy", decoding: "async", draggable: "false", src, alt });
    const control = button(image, () => this.#onOpen(at), { class: "sm-thumbnail" });
    if (best) control.append(el("span", { class: "sm-badge", "aria-hidden": "true" }, "Best"));
    return control;
  }

  #toggleText() {
    if (getSelection()?.toString()) return;
    this.#more.setAttribute("aria-expanded", String(this.#more.getAttribute("aria-expanded") !== "true"));
  }

  #typed() {
    const notes_was = this.#shownNote;
    this.#shownNote = this.note.value;
    this.#cursor.change(this.#number, { notes: this.note.value, notes_was });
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
    this.element.focus({ preventScroll: true });
  }
}
