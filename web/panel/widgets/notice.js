import { asApiError } from "../state/client.js";
import { button, el, fill, iconButton } from "./dom.js";

/** A line that says what was just done, with Undo, or why it was not. It takes no room while it has nothing to say. */
export class Notice {
  #isPlainFailure = false;
  element = el("div", { class: "sm-row sm-notice", role: "status" });

  /**
   * @param {string} text
   * @param {() => Promise<unknown>} [undo] If it throws an ApiError, that is shown, and Undo is offered again.
   */
  say(text, undo) {
    this.#show(text, "", undo);
  }

  /** @param {string} text */
  fail(text) {
    this.#show(text, "sm-problem");
  }

  /** @param {Promise<unknown>} work If it fails with an ApiError, that is shown. An earlier failure is taken away. */
  attempt(work) {
    this.clearFailure();
    return work.catch((error) => this.fail(asApiError(error).message));
  }

  /** One that still offers Undo stays. */
  clearFailure() {
    if (this.#isPlainFailure) this.clear();
  }

  clear() {
    this.#isPlainFailure = false;
    fill(this.element);
  }

  /**
   * @param {string} text
   * @param {string} className
   * @param {() => Promise<unknown>} [undo]
   */
  #show(text, className, undo) {
    if (!text) return this.clear();
    this.#isPlainFailure = Boolean(className) && !undo;
    fill(
      this.element,
      el("span", { class: `sm-grow ${className}` }, text),
      undo && button("Undo", () => this.#undo(undo)),
      iconButton("close", "Dismiss this message", () => this.clear()),
    );
  }

  /** @param {() => Promise<unknown>} undo */
  async #undo(undo) {
    this.clear();
    try {
      await undo();
    } catch (error) {
      this.#show(asApiError(error).message, "sm-problem", undo);
    }
  }
}
