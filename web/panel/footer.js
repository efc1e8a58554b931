import { countdown } from "./widgets/countdown.js";
import { button, el, fill, setText } from "./widgets/dom.js";
import { soundSwitch } from "./widgets/sound.js";

/** @import { Cursor } from "./state/cursor.js" */

function hint() {
  return matchMedia("(pointer: coarse)").matches
    ? "Tap the stars to rate"
    : "Click a prompt, then press 1–5 to rate it";
}

/** Whether everything is saved, what failed, whether the workflow waits, and Save Feedback. */
export class Footer {
  #cursor;
  #said = "";
  #shownFailures = "";
  #shownPause = "";
  #failures = el("div", { class: "sm-failures", role: "alert" });
  #pause = el("div", { class: "sm-row sm-wrap sm-pause", role: "status" });
  #status = el("span", { class: "sm-grow sm-muted", role: "status" });
  #save = button("Save Feedback", () => this.save());
  element = el(
    "div",
    { class: "sm-footer" },
    this.#failures,
    this.#pause,
    el("div", { class: "sm-row" }, this.#status, this.#save),
  );

  /** @param {Cursor} cursor */
  constructor(cursor) {
    this.#cursor = cursor;
  }

  /** @param {string} text */
  say(text) {
    this.#said = text;
    this.show();
  }

  async save() {
    const { session, workspace } = this.#cursor;
    if (await workspace.saveAndContinue(session)) this.say("Saved");
  }

  show() {
    const { session, workspace, error } = this.#cursor;
    const unsaved = workspace.outbox.unsaved(session);
    const failed = unsaved.filter(({ failure }) => failure);
    const idle = error?.code === "offline" ? error.message : this.#said || hint();
    setText(this.#status, failed.length ? "Not saved" : unsaved.length ? "Saving…" : idle);
    this.#showFailures(failed);
    this.#showPause();
  }

  /** @param {ReturnType<Cursor["workspace"]["outbox"]["unsaved"]>} failed */
  #showFailures(failed) {
    const { session, workspace } = this.#cursor;
    const lines = failed.map(({ draft: { session, run, prompt, fields } }) => {
      const given = [fields.rating !== undefined && `${fields.rating}★`, fields.notes].filter(Boolean).join(", ");
      return `${session}, run ${run}, prompt ${prompt}${given && ": "}${given}`;
    });
    const causes = [...new Set(failed.map(({ failure }) => failure?.message))].join(" ");
    if (causes + lines === this.#shownFailures) return;
    this.#shownFailures = causes + lines;
    if (!failed.length) return fill(this.#failures);
    fill(
      this.#failures,
      el("p", { class: "sm-problem" }, `${causes} Your changes are kept in this browser until they are saved.`),
      ...lines.map((line) => el("p", {}, line)),
      el(
        "div",
        { class: "sm-row" },
        button("Retry now", () => workspace.outbox.flush(session)),
        button("Discard them", () => failed.forEach(({ key }) => workspace.outbox.discard(key))),
      ),
    );
  }

  #showPause() {
    const [pause] = this.#cursor.workspace.pausesOf(this.#cursor.session);
    this.#save.classList.toggle("sm-primary", Boolean(pause));
    if ((pause?.token ?? "") === this.#shownPause) return;
    this.#shownPause = pause?.token ?? "";
    if (!pause) return fill(this.#pause);
    const runs = `run${pause.runs.length > 1 ? "s" : ""} ${pause.runs.join(", ")}`;
    const text = el("span", { class: "sm-grow" }, `Waiting for you: rate ${runs}, then Save Feedback to continue.`);
    fill(this.#pause, text, countdown(pause.deadline), soundSwitch());
  }
}
