import { button, el, icon, iconButton } from "../widgets/dom.js";

/** @import { Judge } from "../state/judge.js" */
/** @import { Item } from "../state/runs.js" */

/** Five buttons. Pressing the current rating clears it. */
export class Stars {
  #rating = 0;

  /** @param {(rating: number) => void} onRate */
  constructor(onRate) {
    this.buttons = [1, 2, 3, 4, 5].map((stars) =>
      button(icon("star"), () => onRate(stars === this.#rating ? 0 : stars), {
        class: "sm-star",
        "aria-label": stars === 1 ? "1 star" : `${stars} stars`,
      }),
    );
    this.element = el("div", { class: "sm-stars", role: "group" }, ...this.buttons);
  }

  /**
   * @param {number} rating
   * @param {string} subject
   */
  show(rating, subject) {
    this.#rating = rating;
    this.element.ariaLabel = `Rating of ${subject}`;
    for (const [at, star] of this.buttons.entries()) {
      star.classList.toggle("sm-lit", at < rating);
      star.setAttribute("aria-pressed", String(at + 1 === rating));
    }
  }
}

/** The stars of one picture, and the mark for a flawed render. A prompt with no picture has only the stars. */
export class Verdict {
  /** @type {Item | undefined} */
  #item;

  /** @param {Pick<Judge, "rate" | "toggleFlawed">} judge */
  constructor(judge) {
    this.stars = new Stars((rating) => this.#item && judge.rate(this.#item, rating));
    this.flawed = iconButton("flawed", "Flawed render", () => this.#item && judge.toggleFlawed(this.#item), {
      class: "sm-star sm-flaw",
      title: "Flawed render: reject this image, without counting it against its prompt (X)",
    });
    this.element = el("div", { class: "sm-judging" }, this.stars.element, this.flawed);
  }

  /**
   * @param {Item} item
   * @param {string} subject
   */
  show(item, subject) {
    this.#item = item;
    this.stars.show((item.shown ?? item.prompt).rating, subject);
    this.flawed.hidden = !item.shown;
    this.flawed.setAttribute("aria-pressed", String(Boolean(item.shown?.flawed)));
  }
}
