import { el, fill } from "../widgets/dom.js";

/** @import { RunHeading } from "../types.js" */

/** The runs on show, newest first, and the artist's place among them. */
export class Rows {
  #draw;
  /** @type {Map<number, {drawn: string, element: HTMLElement}>} */
  #rows = new Map();
  /**
   * The run at the top, and how far it is scrolled. The browser forgets when the tab is left, and a count of pixels
   * would not outlast a new run.
   * @type {{run: number, pixels: number} | undefined}
   */
  #place;
  #scroll;
  element = el("div", { class: "sm-runs" });

  /**
   * @param {HTMLElement} scroll
   * @param {(run: RunHeading) => HTMLElement} draw
   */
  constructor(scroll, draw) {
    this.#scroll = scroll;
    this.#draw = draw;
    scroll.addEventListener("scroll", () => this.#notePlace(), { passive: true });
  }

  get count() {
    return this.#rows.size;
  }

  /** How many runs lie above the artist's place. */
  get passed() {
    return [...this.#rows.keys()].filter((run) => run > (this.#place?.run ?? Infinity)).length;
  }

  /**
   * Rows that have not changed are left as they are, with their focus and their pictures.
   * @param {RunHeading[]} runs
   */
  show(runs) {
    const rows = new Map(runs.map((run) => [run.run, this.#rowOf(run)]));
    for (const [run, row] of this.#rows) if (rows.get(run) !== row) this.#drop(row.element);
    this.#rows = rows;
    let next = this.element.firstElementChild;
    for (const { element } of rows.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
    this.returnToPlace();
  }

  /** @param {RunHeading[]} runs Older ones. */
  add(runs) {
    for (const run of runs.filter(({ run }) => !this.#rows.has(run))) {
      const row = this.#rowOf(run);
      this.#rows.set(run.run, row);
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
    const row = place && [...this.#rows].find(([run]) => run <= place.run)?.[1];
    const top = row ? row.element.offsetTop + place.pixels : 0;
    if (Math.abs(this.#scroll.scrollTop - top) > 1) this.#scroll.scrollTop = top;
  }

  #notePlace() {
    const top = this.#scroll.scrollTop;
    const found = [...this.#rows].find(([, { element }]) => element.offsetTop + element.offsetHeight > top);
    if (found) this.#place = top ? { run: found[0], pixels: top - found[1].element.offsetTop } : undefined;
  }

  /** @param {RunHeading} run */
  #rowOf(run) {
    const [row, drawn] = [this.#rows.get(run.run), JSON.stringify(run)];
    return row?.drawn === drawn ? row : { drawn, element: this.#draw(run) };
  }

  /** @param {HTMLElement} element */
  #drop(element) {
    // Emptied first, which hands on the focus if it is there.
    fill(element);
    element.remove();
  }
}
