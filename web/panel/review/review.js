import { Card } from "./card.js";
import { asApiError } from "../state/client.js";
import { button, el, fill, iconButton, message, setText, when } from "../widgets/dom.js";
import { Lightbox } from "./lightbox.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Shortcut } from "../widgets/keyboard.js" */
/** @import { Place, Run } from "../types.js" */

/** The default tab: one run, its pictures and its stars. */
export class Review {
  #cursor;
  #say;
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #shown = "";
  /** @type {Lightbox | undefined} */
  #lightbox;
  #title = el("strong", { class: "sm-run-title", "aria-live": "polite" });
  #details = el("span", { class: "sm-muted sm-grow sm-one-line" });
  #previous = iconButton("left", "Previous run", () => this.#turn("previous"));
  #next = iconButton("right", "Next run", () => this.#turn("next"));
  #latest = button("Latest", () => this.#cursor.goTo(null));
  #grid = el("div", { class: "sm-scroll sm-cards" });
  #navigator = el(
    "div",
    { class: "sm-row sm-navigator" },
    this.#previous,
    this.#title,
    this.#next,
    this.#details,
    this.#latest,
    iconButton("trash", "Delete this run", () => this.#deleteRun()),
  );
  element = el("div", { class: "sm-view", tabindex: -1 }, this.#navigator, this.#grid);

  /**
   * @param {Cursor} cursor
   * @param {(text: string) => void} say
   */
  constructor(cursor, say) {
    this.#cursor = cursor;
    this.#say = say;
  }

  get isBusy() {
    const typing =
      document.hasFocus() && [...this.#cards.values()].some((card) => card.note === document.activeElement);
    return typing || Boolean(this.#lightbox?.dialog.open);
  }

  refresh() {
    const { run, prompts, active } = this.#cursor;
    const identity = `${run?.session} ${run?.run} ${run?.run_id} ${prompts.map((prompt) => prompt.number)}`;
    if (identity !== this.#shown) {
      this.#shown = identity;
      this.#rebuild(run);
    }
    if (run?.run) this.#showNavigator(run);
    this.#grid.dataset.prompts = String(prompts.length);
    this.#grid.dataset.passes = String(Math.min(3, Math.max(0, ...prompts.map((prompt) => prompt.images.length))));
    for (const prompt of prompts) this.#cards.get(prompt.number)?.show(prompt, prompt.number === active?.number);
    if (this.#lightbox?.dialog.open) this.#lightbox.show();
  }

  /** @param {Run | null} run */
  #rebuild(run) {
    const cursor = this.#cursor;
    this.#lightbox?.dialog.close();
    if (!run?.run && this.#navigator.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    this.#navigator.hidden = !run?.run;
    this.#cards = new Map(
      cursor.prompts.map(({ number }) => [number, new Card(cursor, number, (image) => this.#enlarge(number, image))]),
    );
    const empty = run?.run
      ? message("This run has no prompts", "Connect the LLM's reply to the Writer's prompt input.")
      : run && message("No runs yet", "Press Run. The prompts and their images will appear here for you to rate.");
    fill(this.#grid, ...(this.#cards.size ? [...this.#cards.values()].map((card) => card.element) : [empty]));
    this.#grid.scrollTop = 0;
    if (run?.previous) this.#flagRepeats(run, this.#cards);
  }

  /** @param {Run} run */
  #showNavigator(run) {
    setText(this.#title, `Run ${run.run} / ${run.run_count}`);
    const details = [
      run.dropped && "Past the Writer's max_runs: only its feedback is kept",
      run.created && when(run.created),
      run.seeds.length && `seed ${run.seeds.join(", ")}`,
      run.model,
    ];
    setText(this.#details, (this.#details.title = details.filter(Boolean).join(" · ")));
    // Not `disabled`: that would drop the focus, and the next key would go to the graph.
    this.#previous.setAttribute("aria-disabled", String(!run.previous));
    this.#next.setAttribute("aria-disabled", String(!run.next));
    if (!run.next && document.activeElement === this.#latest) this.element.focus({ preventScroll: true });
    this.#latest.hidden = !run.next;
  }

  /**
   * @param {Run} run
   * @param {Map<number, Card>} cards
   */
  async #flagRepeats(run, cards) {
    const query = { session: run.session, run: run.run };
    /** @type {{repeats?: Record<string, Place>}} */
    const { repeats = {} } = await this.#cursor.workspace.client.get("repeats", query).catch(asApiError);
    for (const [number, earlier] of Object.entries(repeats)) cards.get(Number(number))?.flagRepeat(earlier);
  }

  /**
   * @param {number | undefined} number
   * @param {number} image
   */
  #enlarge(number, image) {
    const url = this.#cursor.prompts.find((prompt) => prompt.number === number)?.images[image];
    if (!url) return;
    this.#lightbox = new Lightbox(this.#cursor, url);
    this.#lightbox.dialog.addEventListener("close", () => this.focus());
  }

  /** @param {"previous" | "next"} way */
  async #turn(way) {
    const number = this.#cursor.run?.[way];
    if (number) await this.#cursor.goTo(number);
  }

  async #deleteRun() {
    const { run, session, workspace } = this.#cursor;
    if (!run) return;
    await workspace.outbox.flush(session);
    const place = { session, run: run.run, run_id: run.run_id };
    const answer = await workspace.client.post("delete_run", place).catch(asApiError);
    this.#say(answer instanceof Error ? answer.message : `Run ${run.run} is in the trash, under the session's name.`);
    await this.#cursor.goTo(run.next ?? null);
  }

  get #card() {
    return this.#cards.get(this.#cursor.active?.number ?? 0);
  }

  /** Put the focus on the current prompt. Only ever in answer to the user. */
  focus() {
    const card = this.#card?.element;
    card?.focus({ preventScroll: true });
    if (!card) return;
    // Not scrollIntoView, which would also scroll ComfyUI's page.
    const [top, bottom] = [card.offsetTop - 8, card.offsetTop + card.offsetHeight + 8 - this.#grid.clientHeight];
    this.#grid.scrollTop = Math.min(top, Math.max(this.#grid.scrollTop, bottom));
  }

  /** @param {number} rating */
  async #rate(rating) {
    const cursor = this.#cursor;
    if (cursor.active) cursor.change(cursor.active.number, { rating });
    if (rating && !cursor.step(1)) await this.#turn("next");
  }

  async #toUnrated() {
    const found = await this.#cursor.goToUnrated().catch(asApiError);
    if (found !== true) this.#say(found ? found.message : "Every prompt is rated.");
  }

  /** @returns {Shortcut[]} */
  get shortcuts() {
    const cursor = this.#cursor;
    /** @type {Shortcut[]} */
    const moves = [
      { keys: [..."12345"], shown: "1–5", does: "Rate, and move on", act: (key) => this.#rate(Number(key)) },
      { keys: ["0"], does: "Clear the rating", act: () => this.#rate(0) },
      { keys: ["ArrowUp"], shown: "↑", does: "Previous prompt", act: () => cursor.step(-1) },
      { keys: ["ArrowDown"], shown: "↓", does: "Next prompt", act: () => cursor.step(1) },
      { keys: ["ArrowLeft"], shown: "←", does: "Previous run", act: () => this.#turn("previous") },
      { keys: ["ArrowRight"], shown: "→", does: "Next run", act: () => this.#turn("next") },
      { keys: ["u"], does: "Next unrated prompt", act: () => this.#toUnrated() },
    ];
    const followed = (/** @type {Shortcut} */ move) => async (/** @type {string} */ key) => {
      await move.act(key);
      if (this.element.closest(".sm-root")?.contains(document.activeElement)) this.focus();
    };
    return [
      ...moves.map((move) => ({ ...move, act: followed(move) })),
      { keys: ["n"], does: "Write a note (Esc leaves it)", act: () => this.#card?.note.focus() },
      { keys: ["Enter", " "], does: "See the images large", act: () => this.#enlarge(cursor.active?.number, 0) },
      { keys: ["c"], does: "Copy the prompt", act: () => this.#card?.copy.click() },
    ];
  }
}
