import { Failures } from "./review/failures.js";
import { FocusChip } from "./review/more.js";
import { asApiError, sameSession } from "./state/client.js";
import { runKey } from "./state/runs.js";
import { countdown } from "./widgets/countdown.js";
import { button, el, fill, setText } from "./widgets/dom.js";
import { Notice } from "./widgets/notice.js";
import { soundSwitch } from "./widgets/sound.js";

/** @import { Cursor } from "./state/cursor.js" */
/** @import { Goal } from "./types.js" */

function hint() {
  return matchMedia("(pointer: coarse)").matches
    ? "Tap the stars to rate"
    : "Click a prompt, then press 1–5 to rate it";
}

/** Whether everything is saved, what failed, whether the workflow waits, and Save Feedback. */
export class Footer {
  #cursor;
  #actions;
  /** A remark, and the state of things in which it was true. */
  #said = { text: "", about: "" };
  #shownPause = "";
  #before = { run: "", failing: false };
  #working = false;
  #failures;
  #focus;
  notice = new Notice();
  #pause = el("div", { class: "sm-row sm-wrap sm-pause", role: "status" });
  #pauseProblem = el("p", { class: "sm-problem", role: "alert" });
  #toPause = button("Show", () => this.#actions.open({ run: this.#cursor.pause?.runs[0] ?? null }));
  #status = el("span", { class: "sm-grow sm-muted", role: "status" });
  #batch = el("span", { class: "sm-muted", role: "status" });
  #save = button("Save Feedback", () => this.save());

  /**
   * @param {Cursor} cursor
   * @param {{open: (goal: Goal) => void, isReviewing: () => boolean, pauseEnded: () => void}} actions
   */
  constructor(cursor, actions) {
    this.#cursor = cursor;
    this.#actions = actions;
    this.#failures = new Failures(cursor);
    this.open = actions.open;
    this.#focus = new FocusChip(cursor, this.notice, actions.open);
    const last = el("div", { class: "sm-row sm-last" }, this.#status, this.#batch, this.#focus.element, this.#save);
    const rows = [this.notice.element, this.#failures.element, this.#pause, this.#pauseProblem, last];
    this.element = el("div", { class: "sm-footer" }, ...rows);
  }

  get #state() {
    const { session, run, gone, items } = this.#cursor;
    return [session, runKey(run), run?.latest, gone, items.length].join();
  }

  /** @param {string} text It stays until something is edited, or another run comes or is shown. */
  say(text) {
    this.#said = { text, about: this.#state };
    this.show();
  }

  async save() {
    const { session, workspace, pause, aim } = this.#cursor;
    this.#working = true;
    this.show();
    await aim.settled;
    const done = await workspace.saveAndContinue(session);
    this.#working = false;
    const stuck = pause && !done && !workspace.outbox.unsaved(session).length;
    setText(this.#pauseProblem, stuck ? "The workflow could not be continued. Press Save Feedback again." : "");
    this.say(done && !this.#cursor.error ? "Saved" : "");
    if (done && pause) this.#actions.pauseEnded();
  }

  /** @param {string} token */
  async #cancel(token) {
    const failure = await this.#cursor.workspace.cancel(token).catch(asApiError);
    setText(this.#pauseProblem, failure ? `The job could not be cancelled. ${failure.message}` : "");
    if (!failure) this.#actions.pauseEnded();
  }

  show() {
    const { session, workspace, run, error, aim } = this.#cursor;
    // What went wrong is past once another run is on show, or the server is back.
    if (runKey(run) !== this.#before.run || (this.#before.failing && !error)) this.notice.clearFailure();
    this.#before = { run: runKey(run), failing: Boolean(error) };
    const unsaved = workspace.outbox.unsaved(session);
    if (unsaved.length || this.#said.about !== this.#state) this.#said.text = "";
    const saving = (unsaved.length || this.#working || aim.isPending) && "Saving…";
    const failed = unsaved.some(({ failure }) => failure) && "Not saved";
    const calm = this.#said.text || (aim.focus || !this.#actions.isReviewing() ? "" : hint());
    setText(this.#status, [failed || saving, this.#trouble].filter(Boolean).join(" · ") || calm);
    const batch = workspace.batches.find((one) => sameSession(one.session, session));
    setText(this.#batch, batch ? `Rendering pass ${batch.pass} of ${batch.passes}` : "");
    this.#focus.show();
    this.#failures.show();
    this.#showPause();
  }

  get #trouble() {
    const { phase, move, error, workspace, session } = this.#cursor;
    if (phase === "stalled") return move?.goal?.run ? `Waiting for run ${move.goal.run}…` : "Waiting for the server…";
    return error?.code === "offline" && !workspace.outbox.unsaved(session).length && error.message;
  }

  #showPause() {
    const { pause, run } = this.#cursor;
    this.#save.classList.toggle("sm-primary", Boolean(pause));
    const inView = this.#actions.isReviewing() && Boolean(pause?.runs.includes(run?.run ?? 0));
    const state = pause ? `${pause.token} ${inView}` : "";
    if (state === this.#shownPause) return;
    this.#shownPause = state;
    setText(this.#pauseProblem, "");
    if (!pause) return fill(this.#pause);
    const runs = `run${pause.runs.length > 1 ? "s" : ""} ${pause.runs.join(", ")}`;
    setText(this.#toPause, `Show run ${pause.runs[0]}`);
    fill(
      this.#pause,
      el("span", { class: "sm-grow" }, `Waiting for you: rate ${runs}, then Save Feedback to continue.`),
      countdown(pause.deadline),
      !inView && this.#toPause,
      button("Cancel job", () => this.#cancel(pause.token)),
      soundSwitch(),
    );
  }
}
