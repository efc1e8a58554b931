import { button, counted, el, iconButton, setText } from "../widgets/dom.js";

/** @import { Job, Offers } from "./types.js" */

/** @param {Job} job */
export function isRunning({ state }) {
  return state === "running" || state === "waiting";
}

/** @param {Job} job */
function sentence({ state, error, total, done, added, known }) {
  if (state === "waiting") return "Waiting for another import to finish…";
  if (state === "running")
    return total ? `Importing: ${done.toLocaleString()} of ${counted(total, "file")}` : "Importing…";
  if (state === "lost") return "The server stopped during this import. Import again; only the rest will be added.";
  if (state === "done" && !total) return "There were no PNG, JPEG or WebP files to import.";
  const before = known ? `, and left out ${known.toLocaleString()} that this session has had before` : "";
  return `${state === "cancelled" ? "Cancelled. " : ""}Imported ${counted(added, "picture")}${before}. ${error}`.trim();
}

/** One import's progress, and what can be done about it. Its buttons stay the same elements, to keep the focus. */
export class Row {
  #text = el("span", { class: "sm-grow" });
  #bar = el("progress", { "aria-label": "Import" });
  #rate;
  #browse;
  #skipped;
  #cancel;
  #dismiss;

  /**
   * @param {Job} job
   * @param {Offers & {skipped(): void, cancel(): void, dismiss(): void}} actions
   */
  constructor(job, actions) {
    this.job = job;
    this.#rate = button("Rate the most informative", actions.rate, { class: "sm-button sm-primary" });
    this.#browse = button("See them", actions.browse);
    this.#skipped = button("", actions.skipped);
    this.#cancel = button("Cancel", actions.cancel);
    this.#dismiss = iconButton("close", "Dismiss this import", actions.dismiss);
    const buttons = [this.#skipped, this.#browse, this.#rate, this.#cancel];
    this.element = el(
      "div",
      { class: "sm-row sm-wrap sm-notice sm-import" },
      this.#text,
      el("div", { class: "sm-row sm-wrap" }, ...buttons),
      this.#dismiss,
      this.#bar,
    );
  }

  /** @param {Job} job */
  show(job) {
    this.job = job;
    const running = isRunning(job);
    // Read out once, at the end, and not at every count.
    this.#text.role = running ? null : "status";
    this.#text.classList.toggle("sm-problem", job.state === "failed" || job.state === "lost");
    setText(this.#text, sentence(job));
    setText(this.#skipped, `${job.skipped.toLocaleString()} skipped`);
    if (job.total) this.#bar.value = job.done / job.total;
    // A hidden button would drop the focus, and the next key would go to the graph.
    if (!running && document.activeElement === this.#cancel) this.element.parentElement?.focus({ preventScroll: true });
    this.#bar.hidden = this.#cancel.hidden = !running;
    this.#dismiss.hidden = running;
    this.#skipped.hidden = !job.skipped || job.state === "lost";
    this.#rate.hidden = !job.unrated;
    this.#browse.hidden = running || !job.added || job.unrated > 0;
  }
}
