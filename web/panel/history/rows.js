import { el, fill } from "../widgets/dom.js";

/**
 * Keys fall down the list. `data` is all that the drawing depends on.
 * @typedef {{key: number, data: unknown, draw: () => HTMLElement}} Entry
 */

/** The runs or pictures on show, and the artist's place among them. */
export class Rows {
  /** @type {Map<number, {drawn: string, element: HTMLElement}>} */
  #rows = new Map();
  /**
   * The row at the top, and how far it is scrolled. The browser forgets when the tab is left, and a count of pixels
   * would not outlast a new run.
   * @type {{key: number, pixels: number} | undefined}
   */
  #place;
  #scroll;
  element = el("div", { class: "sm-runs" });

  /** @param {HTMLElement} scroll */
  constructor(scroll) {
    this.#scroll = scroll;
    scroll.addEventListener("scroll", () => this.#notePlace(), { passive: true });
  }

  get count() {
    return this.#rows.size;
  }

  /** How many rows lie above the artist's place. */
  get passed() {
    return [...this.#rows.keys()].filter((key) => key > (this.#place?.key ?? Infinity)).length;
  }

  /**
   * Rows that have not changed are left as they are, with their focus and their pictures.
   * @param {Entry[]} entries
   */
  show(entries) {
    const rows = new Map(entries.map((entry) => [entry.key, this.#rowOf(entry)]));
    for (const [key, row] of this.#rows) if (rows.get(key) !== row) this.#drop(row.element);
    this.#rows = rows;
    let next = this.element.firstElementChild;
    for (const { element } of rows.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
    this.returnToPlace();
  }

  /** @param {Entry[]} entries Those that come next. */
  add(entries) {
    for (const entry of entries.filter(({ key }) => !this.#rows.has(key))) {
      const row = this.#rowOf(entry);
      this.#rows.set(entry.key, row);
      this.element.append(row.element);
    }
  }

  clear() {
    this.#rows.clear();
    this.#place = undefined;
    fill(this.element);
  }

  returnToPlace() {
    const place = this.#place;
    const row = place && [...this.#rows].find(([key]) => key <= place.key)?.[1];
    const top = row ? row.element.offsetTop + place.pixels : 0;
    if (Math.abs(this.#scroll.scrollTop - top) > 1) this.#scroll.scrollTop = top;
  }

  #notePlace() {
    const top = this.#scroll.scrollTop;
    const found = [...this.#rows].find(([, { element }]) => element.offsetTop + element.offsetHeight > top);
    if (found) this.#place = top ? { key: found[0], pixels: top - found[1].element.offsetTop } : undefined;
  }

  /** @param {Entry} entry */
  #rowOf({ key, data, draw }) {
    const [row, drawn] = [this.#rows.get(key), JSON.stringify(data)];
    return row?.drawn === drawn ? row : { drawn, element: draw() };
  }

  /** @param {HTMLElement} element */
  #drop(element) {
    // Emptied first, which hands on the focus if it is there.
    fill(element);
    element.remove();
  }
}
