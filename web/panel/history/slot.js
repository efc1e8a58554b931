import { el, fill } from "../widgets/dom.js";

/** @import { Child } from "../widgets/dom.js" */

/** The room for one run or picture in a list. It is drawn again only when what it shows has changed. */
export class Slot {
  #drawn = "";

  /** @param {string} className */
  constructor(className) {
    this.element = el("div", { class: className });
  }

  get isFilled() {
    return Boolean(this.#drawn);
  }

  /**
   * @param {unknown} data All that the drawing depends on.
   * @param {() => Child[]} draw
   */
  show(data, draw) {
    const drawn = JSON.stringify(data);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.element.style.height = "";
    fill(this.element, ...draw());
  }

  /** @param {number} height What it keeps, so that nothing moves. */
  empty(height) {
    this.#drawn = "";
    this.element.style.height = `${height}px`;
    fill(this.element);
  }
}

/**
 * Make these a list's children. Those that are there already are left as they are, with their focus and pictures.
 * @param {HTMLElement} list
 * @param {Slot[]} slots
 * @returns {{added: Element[], removed: Element[]}}
 */
export function arrange(list, slots) {
  const wanted = new Set(slots.map(({ element }) => /** @type {Element} */ (element)));
  const removed = [...list.children].filter((element) => !wanted.has(element));
  const added = [...wanted].filter((element) => element.parentElement !== list);
  for (const element of removed) {
    // Emptied first, which hands on the focus if it is there.
    fill(element);
    element.remove();
  }
  let next = list.firstElementChild;
  for (const element of wanted) {
    if (element === next) next = element.nextElementSibling;
    else list.insertBefore(element, next);
  }
  return { added, removed };
}
