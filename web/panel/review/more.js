/** The controls of "More like this". */

import { button, el, fill, iconButton } from "../widgets/dom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Notice } from "../widgets/notice.js" */
/** @import { Goal } from "../types.js" */

export const MORE_KEY = { keys: ["m"], does: "More like this in the next run, or no longer" };
const MOST_CHARACTERS = 200;

/**
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
export function moreButton(onclick, className = "sm-button") {
  return button("More like this", onclick, { class: className, title: "Make this the focus of the next run" });
}

/** Shows the focus until it is used or cleared. It adds no height, so no star moves under the pointer as it goes. */
export class FocusChip {
  #cursor;
  #notice;
  #open;
  #shown = "";
  element = el("div", { class: "sm-row sm-focus", role: "status" });

  /**
   * @param {Cursor} cursor
   * @param {Notice} notice
   * @param {(goal: Goal) => void} open
   */
  constructor(cursor, notice, open) {
    this.#cursor = cursor;
    this.#notice = notice;
    this.#open = open;
  }

  show() {
    const { aim, workspace } = this.#cursor;
    const focus = aim.focus;
    const shown = JSON.stringify(focus && [focus.run_id, focus.number, focus.picture, focus.url]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    if (!focus) return fill(this.element);
    const name = `(run ${focus.run}, prompt ${focus.number})`;
    const title = `The next run will be more like this ${name}\n${focus.text.slice(0, MOST_CHARACTERS)}`;
    const show = button(null, () => this.#open(focus), { class: "sm-row", title });
    fill(
      show,
      focus.url && el("img", { src: workspace.client.url(`${focus.url}&size=64`), alt: "", draggable: "false" }),
      el("span", { class: "sm-if-wide" }, "Next run: more like this"),
      el("span", { class: "sm-if-narrow" }, "Focus"),
      el("span", { class: "sm-unseen" }, name),
    );
    fill(
      this.element,
      show,
      iconButton("close", "Clear the focus", () => this.#notice.attempt(aim.clear())),
    );
  }
}
