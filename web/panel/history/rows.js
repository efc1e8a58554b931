import { el } from "../widgets/dom.js";
import { arrange, Slot } from "./slot.js";
import { runRow } from "./tiles.js";

/** @import { Shelf } from "../state/shelf.js" */
/** @import { Actions } from "./tiles.js" */
/** @import { RunLine } from "../types.js" */

const AT_ONCE = 30;

/** History run by run. Rows are added as the end comes near, and only those near the view hold anything. */
export class Rows {
  /** @type {RunLine[]} Newest first. */
  #runs = [];
  /** @type {Map<number, Slot>} For the first of them. */
  #rows = new Map();
  /** @type {Set<Element>} */
  #near = new Set();
  /**
   * The row at the top, and how far it is scrolled. The browser forgets when the tab is left, and a count of pixels
   * would not outlast a new run.
   * @type {{run: number, pixels: number} | undefined}
   */
  #place;
  #shelf;
  #actions;
  #observer;
  #list = el("div", { class: "sm-runs" });

  /**
   * @param {Shelf} shelf
   * @param {Actions} actions
   * @param {...HTMLElement} above
   */
  constructor(shelf, actions, ...above) {
    this.#shelf = shelf;
    this.#actions = actions;
    const onscroll = () => this.#notePlace();
    this.element = el("div", { class: "sm-scroll sm-stack", tabindex: -1, onscroll }, ...above, this.#list);
    this.#observer = new IntersectionObserver((seen) => this.#moved(seen), { root: this.element, rootMargin: "900px" });
    new ResizeObserver(() => this.returnToPlace()).observe(this.element);
  }

  /**
   * @param {RunLine[]} runs
   * @param {boolean} fromTheTop
   */
  show(runs, fromTheTop) {
    if (fromTheTop) {
      this.#place = undefined;
      this.#reach(0);
    }
    const passed = runs.filter(([run]) => run > (this.#place?.run ?? Infinity)).length;
    this.#runs = runs;
    this.#reach(Math.max(this.#rows.size, passed + 2 * AT_ONCE));
    this.draw();
    this.returnToPlace();
  }

  draw() {
    if (!this.element.offsetHeight) return;
    const rows = [...this.#rows];
    const near = rows.filter(([, row]) => this.#near.has(row.element));
    const far = rows.filter(([, row]) => row.isFilled && !this.#near.has(row.element));
    for (const [row, height] of new Map(far.map(([, row]) => [row, row.element.offsetHeight]))) row.empty(height);
    for (const [number, row] of near) {
      const run = this.#shelf.get(String(number));
      if (run) row.show(run, () => runRow(run, this.#actions));
    }
    this.#shelf.want(near.map(([number]) => String(number)));
  }

  returnToPlace() {
    const place = this.#place;
    const row = place && [...this.#rows].find(([run]) => run <= place.run)?.[1];
    const top = row ? row.element.offsetTop + place.pixels : 0;
    if (Math.abs(this.element.scrollTop - top) > 1) this.element.scrollTop = top;
  }

  /** @param {number} count */
  #reach(count) {
    const before = this.#rows;
    this.#rows = new Map(this.#runs.slice(0, count).map(([run]) => [run, before.get(run) ?? new Slot("sm-run")]));
    const rows = [...this.#rows.values()];
    for (const [at, { element }] of rows.entries()) element.classList.toggle("sm-imported", this.#runs[at][2]);
    const { added, removed } = arrange(this.#list, rows);
    for (const element of added) this.#observer.observe(element);
    for (const element of removed) {
      this.#observer.unobserve(element);
      this.#near.delete(element);
    }
  }

  /** @param {IntersectionObserverEntry[]} seen */
  #moved(seen) {
    for (const { target, isIntersecting } of seen) {
      if (isIntersecting) this.#near.add(target);
      else this.#near.delete(target);
    }
    const last = this.#list.lastElementChild;
    if (last && this.#near.has(last)) this.#reach(this.#rows.size + AT_ONCE);
    this.draw();
  }

  #notePlace() {
    const top = this.element.scrollTop;
    const found = [...this.#rows].find(([, { element }]) => element.offsetTop + element.offsetHeight > top);
    if (found) this.#place = top ? { run: found[0], pixels: top - found[1].element.offsetTop } : undefined;
  }
}
