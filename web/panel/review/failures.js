import { button, el, fill } from "../widgets/dom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Edit } from "../types.js" */

/** The edits that could not be saved, why, and what can be done about it. */
export class Failures {
  #cursor;
  #shown = "";
  /** @type {Edit[]} */
  #edits = [];
  #list = el("div", { class: "sm-failed", tabindex: 0, role: "group", "aria-label": "Unsaved changes" });
  element = el(
    "div",
    { class: "sm-failures", role: "alert", hidden: true },
    this.#list,
    el(
      "div",
      { class: "sm-row sm-wrap" },
      button("Retry now", () => this.#cursor.workspace.outbox.flush(this.#cursor.session)),
      button("Discard them", () => this.#cursor.workspace.outbox.discard(this.#edits)),
    ),
  );

  /** @param {Cursor} cursor */
  constructor(cursor) {
    this.#cursor = cursor;
  }

  show() {
    const { session, workspace } = this.#cursor;
    const failed = workspace.outbox.unsaved(session).filter(({ failure }) => failure);
    this.#edits = failed.map(({ edit }) => edit);
    if (!failed.length && this.element.contains(document.activeElement)) {
      /** @type {HTMLElement | null} */ (this.element.closest(".sm-root"))?.focus({ preventScroll: true });
    }
    this.element.hidden = !failed.length;
    const lines = [...new Map(this.#edits.map(described)).values()];
    const causes = [...new Set(failed.map(({ failure }) => failure?.message))].join(" ");
    if (causes + lines === this.#shown) return;
    this.#shown = causes + lines;
    const problem = causes && `${causes} Your changes are kept in this browser until they are saved.`;
    fill(this.#list, el("p", { class: "sm-problem" }, problem), ...lines.map((line) => el("p", {}, line)));
  }
}

/**
 * @param {Edit} edit
 * @returns {[string, string]} What it is about, and a line on it. Only the last edit to each thing is listed.
 */
function described({ session, run, prompt, fields }) {
  const place = `${session}, run ${run}, prompt ${prompt}`;
  const verdict = Object.values(fields.pictures ?? {}).at(0);
  const rating = verdict?.rating ?? fields.rating;
  const mark = verdict?.flawed ? "flawed" : rating === undefined ? "best image" : `${rating}★`;
  return [`${place} ${Object.keys(fields.pictures ?? fields)}`, `${place}: ${fields.notes ?? mark}`];
}
