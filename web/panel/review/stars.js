import { button, el, icon } from "../widgets/dom.js";

/** Five buttons. Pressing the current rating clears it. */
export class Stars {
  #rating = 0;

  /**
   * @param {string} label
   * @param {(rating: number) => void} onRate
   */
  constructor(label, onRate) {
    this.buttons = [1, 2, 3, 4, 5].map((stars) =>
      button(icon("star"), () => onRate(stars === this.#rating ? 0 : stars), {
        class: "sm-star",
        "aria-label": stars === 1 ? "1 star" : `${stars} stars`,
      }),
    );
    this.element = el("div", { class: "sm-stars", role: "group", "aria-label": label }, ...this.buttons);
  }

  /** @param {number} rating */
  show(rating) {
    this.#rating = rating;
    for (const [at, star] of this.buttons.entries()) {
      star.classList.toggle("sm-lit", at < rating);
      star.setAttribute("aria-pressed", String(at + 1 === rating));
    }
  }
}
