import { asApiError } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, el, fill, iconButton, setText } from "../widgets/dom.js";
import { listener, shortcutList } from "../widgets/keyboard.js";
import { Stars } from "./stars.js";
import { Zoom } from "./zoom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Prompt } from "../types.js" */
/** @typedef {{prompt: Prompt, number: number, url: string}} Picture */

/** One image, large, with its prompt's stars. */
class Pane {
  /** @type {Picture | undefined} */
  picture;
  #cursor;
  #image = el("img", { draggable: "false" });
  #name = el("strong");
  #text = el("p", { class: "sm-text" });
  #best = button("Best image", () => this.toggleBest());
  #stars = new Stars("Rating", (rating) => this.rate(rating));

  /**
   * @param {Cursor} cursor
   * @param {(picture: Picture | undefined) => void} onDelete
   */
  constructor(cursor, onDelete) {
    this.#cursor = cursor;
    const remove = iconButton("trash", "Delete this image", () => onDelete(this.picture));
    this.element = el(
      "div",
      { class: "sm-pane" },
      el("div", { class: "sm-frame" }, this.#image),
      el("div", { class: "sm-row sm-wrap sm-centred" }, this.#name, this.#stars.element, this.#best, remove),
      this.#text,
    );
  }

  /** @param {Picture | undefined} picture */
  show(picture) {
    this.picture = picture;
    this.element.hidden = !picture;
    if (!picture) return;
    const { prompt, number, url } = picture;
    const src = this.#cursor.workspace.client.url(url);
    if (this.#image.getAttribute("src") !== src) this.#image.src = src;
    this.#image.alt = `Prompt ${prompt.number}, image ${prompt.images.indexOf(url) + 1} of ${prompt.images.length}`;
    setText(this.#name, this.#image.alt);
    setText(this.#text, prompt.text);
    this.#stars.show(prompt.rating);
    this.#best.setAttribute("aria-pressed", String(prompt.best_image === number));
  }

  /** @param {number} rating */
  rate(rating) {
    if (this.picture) this.#cursor.change(this.picture.prompt.number, { rating });
  }

  toggleBest() {
    if (!this.picture) return;
    const { prompt, number } = this.picture;
    this.#cursor.change(prompt.number, { best_image: prompt.best_image === number ? null : number });
  }
}

/** The run's images at full size, one at a time or beside a pinned one. */
export class Lightbox {
  #cursor;
  #at;
  #pinned = "";
  #problem = el("p", { class: "sm-problem", role: "alert" });
  #compare = button("Compare", () => this.#togglePin(), { title: "Pin this image and look at others beside it" });
  #panes;
  #zoom;

  /**
   * @param {Cursor} cursor
   * @param {string} url The image to start at.
   */
  constructor(cursor, url) {
    this.#cursor = cursor;
    this.#at = this.#pictures.findIndex((picture) => picture.url === url);
    this.#panes = [0, 1].map(() => new Pane(cursor, (picture) => this.#delete(picture)));
    const stage = el("div", { class: "sm-stage" }, ...this.#panes.map((pane) => pane.element));
    this.#zoom = new Zoom(stage);
    const shortcuts = this.#shortcuts();
    this.dialog = openDialog(`Run ${cursor.run?.run}`, "sm-lightbox", stage, this.#problem);
    const tools = [
      iconButton("left", "Previous image", () => this.#step(-1)),
      iconButton("right", "Next image", () => this.#step(1)),
      iconButton("minus", "Zoom out", () => this.#zoom.by(1 / 1.5)),
      iconButton("plus", "Zoom in", () => this.#zoom.by(1.5)),
      this.#compare,
      iconButton("keys", "Keyboard shortcuts", () => shortcuts.at(-1)?.act("?")),
    ];
    this.dialog.querySelector("h2")?.after(...tools);
    this.dialog.addEventListener("keydown", listener(shortcuts));
    this.show();
  }

  /** @returns {Picture[]} */
  get #pictures() {
    return this.#cursor.prompts.flatMap((prompt) =>
      prompt.images.map((url, at) => ({ prompt, url, number: prompt.image_numbers[at] })),
    );
  }

  get #current() {
    return this.#panes[1];
  }

  show() {
    const pictures = this.#pictures;
    if (!pictures.length) return this.dialog.close();
    this.#at = Math.max(0, Math.min(this.#at, pictures.length - 1));
    const pinned = pictures.find((picture) => picture.url === this.#pinned);
    if (!pinned && this.#panes[0].element.contains(document.activeElement)) this.dialog.focus();
    this.#panes[0].show(pinned);
    this.#current.show(pictures[this.#at]);
    this.#compare.setAttribute("aria-pressed", String(Boolean(pinned)));
  }

  /** @param {number} by */
  #step(by) {
    const pictures = this.#pictures;
    this.#at = (this.#at + by + pictures.length) % pictures.length;
    if (pictures[this.#at].url === this.#pinned) this.#at = (this.#at + by + pictures.length) % pictures.length;
    this.#cursor.select(pictures[this.#at].prompt.number);
  }

  #togglePin() {
    this.#pinned = this.#panes[0].picture ? "" : (this.#current.picture?.url ?? "");
    this.#step(this.#pinned ? 1 : 0);
  }

  /** @param {number} rating */
  #rateAndMoveOn(rating) {
    const rated = this.#current.picture?.prompt.number ?? 0;
    this.#current.rate(rating);
    const next = this.#pictures.findIndex((picture) => picture.prompt.number > rated);
    if (next >= 0) this.#step(next - this.#at);
  }

  /** @param {Picture | undefined} picture */
  async #delete(picture) {
    const { run, session, workspace } = this.#cursor;
    if (!run || !picture) return;
    await workspace.outbox.flush(session);
    const place = { session, run: run.run, run_id: run.run_id, prompt: picture.prompt.number, image: picture.number };
    const answer = await workspace.client.post("delete_image", place).catch(asApiError);
    fill(this.#problem, answer instanceof Error && answer.message);
    await this.#cursor.load();
  }

  #shortcuts() {
    /** @type {import("../widgets/keyboard.js").Shortcut[]} */
    const shortcuts = [
      { keys: [..."12345"], shown: "1–5", does: "Rate, and move on", act: (key) => this.#rateAndMoveOn(Number(key)) },
      { keys: ["0"], does: "Clear the rating", act: () => this.#current.rate(0) },
      { keys: ["ArrowLeft", "ArrowUp"], shown: "←", does: "Previous image", act: () => this.#step(-1) },
      { keys: ["ArrowRight", "ArrowDown"], shown: "→", does: "Next image", act: () => this.#step(1) },
      { keys: ["z"], does: "Zoom in or out (or scroll, or pinch); drag to pan", act: () => this.#zoom.toggle() },
      { keys: ["c"], does: "Pin this image, to compare", act: () => this.#togglePin() },
      { keys: ["b"], does: "Mark as the prompt's best image", act: () => this.#current.toggleBest() },
      { keys: ["Delete"], does: "Move the image to the trash", act: () => this.#delete(this.#current.picture) },
      { keys: ["?"], does: "Show these keys", act: () => openDialog("Keys", "", shortcutList(shortcuts)) },
    ];
    return shortcuts;
  }
}
