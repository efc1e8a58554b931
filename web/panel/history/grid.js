import { placeOf, stopKey } from "../state/shelf.js";
import { el } from "../widgets/dom.js";
import { arrange, Slot } from "./slot.js";
import { gridTile } from "./tiles.js";

/** @import { Shelf } from "../state/shelf.js" */
/** @import { Actions } from "./tiles.js" */
/** @import { Stop } from "../types.js" */

const CAPTION_PIXELS = 62;
const MARGIN_PIXELS = 600;
const PADDING_PIXELS = 8;

/** A filter's pictures as one grid of equal cells, however many they are. Only the cells near the view exist. */
export class Grid {
  /** @type {Stop[]} */
  #stops = [];
  /** @type {Map<string, Slot>} */
  #cells = new Map();
  /** The first cell in view, and the share of its row that is scrolled away. It outlasts a change of width. */
  #place = { at: 0, share: 0 };
  #columns = 1;
  #rowPixels = 1;
  #shelf;
  #actions;
  #list = el("div", { class: "sm-tiles sm-grid" });
  element = el("div", { class: "sm-scroll sm-anchored", tabindex: -1, onscroll: () => this.#scrolled() }, this.#list);

  /**
   * @param {Shelf} shelf
   * @param {Actions} actions
   */
  constructor(shelf, actions) {
    this.#shelf = shelf;
    this.#actions = actions;
    new ResizeObserver(() => this.returnToPlace()).observe(this.element);
  }

  /**
   * @param {Stop[]} stops
   * @param {"top" | "rank" | "picture"} place What is kept. In a ranking, a picture that is rated moves far away.
   */
  show(stops, place) {
    const first = this.#stops[this.#place.at];
    const moved = place === "picture" && this.#place.at && this.#indexOf(first, stops);
    if (place === "top") this.#place = { at: 0, share: 0 };
    else if (moved && moved > 0) this.#place.at = moved;
    this.#stops = stops;
    this.returnToPlace();
  }

  returnToPlace() {
    const width = this.#list.clientWidth;
    if (!width) return;
    this.#columns = Math.max(1, Math.floor(width / Math.min(230, 90 + width / 10)));
    this.#rowPixels = Math.round(width / this.#columns) + CAPTION_PIXELS;
    Object.assign(this.#list.style, {
      gridTemplateColumns: `repeat(${this.#columns}, 1fr)`,
      gridAutoRows: `${this.#rowPixels}px`,
      height: `${Math.ceil(this.#stops.length / this.#columns) * this.#rowPixels}px`,
    });
    const top = (Math.floor(this.#place.at / this.#columns) + this.#place.share) * this.#rowPixels;
    if (Math.abs(this.element.scrollTop - top) > 1) this.element.scrollTop = top;
    this.draw();
  }

  draw() {
    const { scrollTop, clientHeight } = this.element;
    if (!clientHeight) return;
    const rowAt = (/** @type {number} */ pixels) => Math.max(0, Math.floor(pixels / this.#rowPixels));
    const [first, end] = [rowAt(scrollTop - MARGIN_PIXELS), rowAt(scrollTop + clientHeight + MARGIN_PIXELS) + 1];
    const near = this.#stops.slice(first * this.#columns, end * this.#columns);
    this.#list.style.paddingTop = `${first * this.#rowPixels}px`;
    this.#arrange(near.map(stopKey));
    for (const stop of near) {
      const item = this.#shelf.itemAt(stop);
      if (item === undefined) continue;
      const cell = this.#cells.get(stopKey(stop));
      cell?.show([item?.prompt, stop.predicted], () => [gridTile(stop, item, this.#actions)]);
    }
    const above = (rowAt(scrollTop) - first) * this.#columns;
    this.#shelf.want([...near.slice(above), ...near.slice(0, above)].map(placeOf));
  }

  /** @param {Stop | undefined} stop Bring it into view, and put the focus there. */
  reveal(stop) {
    const at = this.#indexOf(stop, this.#stops);
    const { scrollTop, clientHeight } = this.element;
    if (!stop || at < 0 || !clientHeight) return;
    const top = Math.floor(at / this.#columns) * this.#rowPixels;
    this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + this.#rowPixels + PADDING_PIXELS - clientHeight));
    this.#scrolled();
    (this.#cells.get(stopKey(stop))?.element.querySelector("button") ?? this.element).focus({ preventScroll: true });
  }

  /** @param {string[]} keys */
  #arrange(keys) {
    const before = this.#cells;
    this.#cells = new Map(keys.map((key) => [key, before.get(key) ?? new Slot("sm-place")]));
    arrange(this.#list, [...this.#cells.values()]);
  }

  /**
   * @param {Stop | undefined} stop
   * @param {Stop[]} stops
   */
  #indexOf(stop, stops) {
    return stop ? stops.findIndex((other) => other.run === stop.run && stopKey(other) === stopKey(stop)) : -1;
  }

  #scrolled() {
    if (!this.element.clientHeight) return;
    const rows = this.element.scrollTop / this.#rowPixels;
    this.#place = { at: Math.floor(rows) * this.#columns, share: rows % 1 };
    this.draw();
  }
}
