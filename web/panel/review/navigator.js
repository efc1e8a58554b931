import { runKey } from "../state/runs.js";
import { button, el, iconButton, setText, when } from "../widgets/dom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Reviewer } from "../state/reviewer.js" */

/** The row above the cards: which run this is, and the ways to another. */
export class Navigator {
  #cursor;
  #title = el("strong", { class: "sm-run-title", "aria-live": "polite" });
  #details = el("span", { class: "sm-muted sm-grow sm-one-line" });
  #previous;
  #next;
  #imported;
  #latest = button("Latest", () => this.#cursor.goTo({ run: null }));
  /** The latest run when this one came on show. */
  #known = { run: "", latest: 0 };

  /**
   * @param {Cursor} cursor
   * @param {Reviewer} reviewer
   * @param {() => void} onDelete
   * @param {() => void} onRateInformative
   */
  constructor(cursor, reviewer, onDelete, onRateInformative) {
    this.#cursor = cursor;
    this.#previous = iconButton("left", "Previous run", () => reviewer.turn("previous"), { "data-repeats": true });
    this.#next = iconButton("right", "Next run", () => reviewer.turn("next"), { "data-repeats": true });
    const controls = [this.#previous, this.#title, this.#next, this.#details, this.#latest];
    this.#imported = el(
      "div",
      { class: "sm-row sm-navigator" },
      el("span", { class: "sm-muted sm-grow sm-one-line" }, "Imported"),
      button("Rate the most informative", onRateInformative, {
        title: "Those from the whole session whose rating teaches the most, one after another",
      }),
    );
    const remove = iconButton("trash", "Delete this run", onDelete);
    this.element = el("div", {}, el("div", { class: "sm-row sm-navigator" }, ...controls, remove), this.#imported);
  }

  show() {
    const { run, gone } = this.#cursor;
    const offered = gone || Boolean(run?.next || (run?.imported && run.latest));
    // A hidden button would drop the focus, and the next key would go to the graph. So would a disabled one.
    const hiding = run?.run ? [!offered && this.#latest, !run.imported && this.#imported] : [this.element];
    if (hiding.some((one) => one && one.contains(document.activeElement))) {
      this.element.parentElement?.focus({ preventScroll: true });
    }
    this.#imported.hidden = !run?.imported;
    this.element.hidden = !run?.run;
    this.#latest.hidden = !offered;
    if (!run?.run) return;
    if (this.#known.run !== runKey(run)) this.#known = { run: runKey(run), latest: run.latest };
    const isNew = run.latest > this.#known.latest;
    setText(this.#title, `Run ${run.run} / ${run.imported_runs && !run.imported ? run.latest : run.run_count}`);
    const details = [
      isNew && "A new run is ready",
      run.dropped && "Past the Writer's max_runs: only its feedback is kept",
      run.created && when(run.created),
      // Imported pictures have nothing in common.
      ...(run.imported ? [] : [run.seeds.length && `seed ${run.seeds.join(", ")}`, run.model]),
    ];
    setText(this.#details, (this.#details.title = details.filter(Boolean).join(" · ")));
    this.#previous.setAttribute("aria-disabled", String(!run.previous));
    this.#next.setAttribute("aria-disabled", String(!run.next));
    this.#latest.classList.toggle("sm-primary", gone || isNew);
  }
}
