import { asApiError } from "../state/client.js";
import { Reviewer } from "../state/reviewer.js";
import { RunReel } from "../state/run_reel.js";
import { compare, runKey } from "../state/runs.js";
import { Tour } from "../state/tour.js";
import { releaseButtons } from "../widgets/clicks.js";
import { button, el, fill, message, setText } from "../widgets/dom.js";
import { isField } from "../widgets/keyboard.js";
import { Card } from "./card.js";
import { Lightbox } from "./lightbox.js";
import { MORE_KEY } from "./more.js";
import { Navigator } from "./navigator.js";
import { verdictKeys } from "./verdict_keys.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Footer } from "../footer.js" */
/** @import { Shortcut } from "../widgets/keyboard.js" */
/** @import { Goal, Place, Spot, Surroundings } from "../types.js" */

/** Finding repeats is work for the server, and is not asked for a run that is only paged through. */
const DWELL_MS = 500;

/** The default tab: one run, its pictures and its stars. */
export class Review {
  #cursor;
  #reviewer;
  #footer;
  #surroundings;
  #navigator;
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #shownRun = "";
  #shownPrompts = "";
  #repeatsTimer = 0;
  #followed = 0;
  /** The artist has asked for another place, so the focus goes to its selection when it comes. */
  #arriving = false;
  /** @type {Lightbox | undefined} */
  lightbox;
  #gone = el("p", { class: "sm-problem sm-gone", role: "status" });
  #grid = el("div", { class: "sm-scroll sm-cards" });

  /**
   * @param {Cursor} cursor
   * @param {Footer} footer
   * @param {Surroundings} surroundings
   */
  constructor(cursor, footer, surroundings) {
    this.#cursor = cursor;
    this.#footer = footer;
    this.notice = footer.notice;
    this.#surroundings = surroundings;
    this.#reviewer = new Reviewer(cursor);
    const remove = () => footer.notice.attempt(this.#reviewer.deleteRun((text, undo) => footer.notice.say(text, undo)));
    this.#navigator = new Navigator(cursor, this.#reviewer, remove, () => this.rateInformative());
    this.element = el("div", { class: "sm-view", tabindex: -1 }, this.#navigator.element, this.#gone, this.#grid);
    releaseButtons(this.element, () => (this.#card?.element ?? this.element).focus({ preventScroll: true }));
  }

  get isEngaged() {
    const typing = [...this.#cards.values()].some((card) => card.note === document.activeElement);
    return (typing && document.hasFocus()) || Boolean(this.lightbox?.dialog.open);
  }

  refresh() {
    const { run, prompts, selected, phase, gone, feed, followed } = this.#cursor;
    const isOther = this.#shownRun !== `${run?.identity} ${runKey(run)}`;
    const focused = document.activeElement;
    const hadFocus = this.#grid.contains(focused) && !isField(focused);
    const arrived = this.#arriving && phase === "showing";
    this.#arriving = phase !== "showing";
    if (isOther) this.#startRun();
    const shown = `${run?.run} ${prompts.map((prompt) => prompt.number)} ${run?.renamed_to} ${run?.good_copy}`;
    if (isOther || shown !== this.#shownPrompts) this.#layOut();
    this.#shownPrompts = shown;
    this.#navigator.show();
    setText(this.#gone, gone ? `This run is no longer in ${feed.session}: it has been deleted or reset.` : "");
    this.#grid.classList.toggle("sm-leaving", phase === "stalled");
    this.#grid.classList.toggle("sm-many", prompts.length > 8);
    this.#grid.dataset.prompts = String(prompts.length);
    this.#grid.dataset.passes = String(Math.min(3, Math.max(0, ...prompts.map((prompt) => prompt.pictures.length))));
    for (const prompt of prompts) this.#cards.get(prompt.number)?.show(prompt, selected);
    const hasFollowed = followed !== this.#followed;
    this.#followed = followed;
    if (this.lightbox?.dialog.open) return;
    if (hadFocus && (isOther || arrived || hasFollowed)) this.focus();
    else if (hasFollowed) this.#reveal();
  }

  #startRun() {
    const { run } = this.#cursor;
    this.#shownRun = `${run?.identity} ${runKey(run)}`;
    if (this.lightbox?.reel instanceof RunReel) this.lightbox.dialog.close();
    this.#cards = new Map();
    this.#grid.scrollTop = 0;
    clearTimeout(this.#repeatsTimer);
    if (run?.previous && !run.imported) this.#repeatsTimer = setTimeout(() => this.#flagRepeats(), DWELL_MS);
  }

  #layOut() {
    const cursor = this.#cursor;
    /** @type {import("./card.js").Actions} */
    const actions = { enlarge: (spot) => this.#enlarge(spot), more: (spot) => this.#more(spot) };
    const card = (/** @type {Cursor["prompts"][0]} */ prompt) =>
      this.#cards.get(prompt.number) ?? new Card(cursor, this.#reviewer, prompt, actions);
    this.#cards = new Map(cursor.prompts.map((prompt) => [prompt.number, card(prompt)]));
    fill(this.#grid, ...(this.#cards.size ? [...this.#cards.values()].map(({ element }) => element) : [this.#empty()]));
  }

  #empty() {
    const { run, session } = this.#cursor;
    if (!run) return null;
    if (run.run) return message("This run has no prompts", "Connect the LLM's reply to the Writer's prompt input.");
    const { renamed_to: to } = run;
    const primary = { class: "sm-button sm-primary" };
    if (to) {
      const follow = button(`Use ${to}`, () => this.#surroundings.renamed(session, to), primary);
      return message(
        "This session was renamed",
        `It is now ${to}. Run would start a new one called ${session}.`,
        follow,
      );
    }
    if (!run.good_copy)
      return message(
        "No runs yet",
        "Press Run. The prompts and their images will appear here for you to rate. Or drop pictures of your own here.",
      );
    return message(
      "This session's file has been deleted",
      "Restore it, or press Run to start anew.",
      this.recoverButton(),
    );
  }

  recoverButton() {
    const recover = async () => {
      const { workspace, session } = this.#cursor;
      await workspace.client.post("recover", { session });
      this.#footer.notice.say("The last good copy is back. Any damaged file is in the trash.");
      await this.#cursor.load();
    };
    return button("Restore the last good copy", () => this.#footer.notice.attempt(recover()), {
      class: "sm-button sm-primary",
    });
  }

  async #flagRepeats() {
    const { workspace, feed, run } = this.#cursor;
    const asked = this.#shownRun;
    /** @type {{repeats?: Record<string, Place>}} */
    const { repeats = {} } = await workspace.client
      .get("repeats", { ...feed.address, run: run?.run })
      .catch(asApiError);
    if (asked !== this.#shownRun) return;
    for (const [number, earlier] of Object.entries(repeats)) this.#cards.get(Number(number))?.flagRepeat(earlier);
  }

  /** @param {Spot | undefined} spot */
  #enlarge(spot) {
    if (typeof spot?.picture !== "number") return;
    this.#cursor.select(spot);
    this.#openLightbox(new RunReel(this.#cursor, this.#reviewer));
  }

  /** Step through the session's unrated pictures, those whose rating teaches the most first. */
  rateInformative() {
    this.browse(new Tour(this.#cursor, { query: { order: "informative" } }));
  }

  /** @param {Tour} tour Returns the lightbox's dialog. */
  browse(tour) {
    const lightbox = this.#openLightbox(tour, this.#footer.open);
    tour.changed = () => lightbox.show();
    return lightbox.dialog;
  }

  /**
   * @param {Tour | RunReel} reel
   * @param {(goal: Goal) => void} [open]
   */
  #openLightbox(reel, open) {
    // Closing gives the focus back, and on a card it would take the selection back with it.
    this.element.focus({ preventScroll: true });
    this.lightbox = new Lightbox(this.#cursor, reel, this.#surroundings, this.notice, open);
    this.lightbox.dialog.addEventListener("close", () => this.isEngaged || this.focus());
    return this.lightbox;
  }

  /** @param {Spot | undefined} spot */
  #more(spot) {
    const { run, items, aim } = this.#cursor;
    const item = spot && items.find((one) => !compare(one, spot));
    if (run && item) this.notice.attempt(aim.toggle(run, item));
  }

  get #card() {
    return this.#cards.get(this.#cursor.selected?.number ?? 0);
  }

  /** Put the focus on the current prompt, and bring the selection into view. Only ever in answer to the user. */
  focus() {
    this.#card?.element.focus({ preventScroll: true });
    this.#reveal();
  }

  #reveal() {
    const card = this.#card;
    if (!card) return;
    // Not scrollIntoView, which would also scroll ComfyUI's page.
    for (const { offsetTop, offsetHeight } of [card.element, /** @type {HTMLElement} */ (card.selection)]) {
      const [top, bottom] = [offsetTop - 8, offsetTop + offsetHeight + 8 - this.#grid.clientHeight];
      this.#grid.scrollTop = Math.min(top, Math.max(this.#grid.scrollTop, bottom));
    }
  }

  /** @returns {Shortcut[]} */
  get shortcuts() {
    const [reviewer, footer] = [this.#reviewer, this.#footer];
    const toUnrated = () => footer.notice.attempt(reviewer.goToUnrated((text) => footer.say(text)));
    /** @type {Shortcut[]} */
    const moves = [
      ...verdictKeys((verdict) => reviewer.judgeAndMoveOn(verdict)),
      { keys: ["ArrowUp"], shown: "↑", does: "Previous image or prompt", act: () => reviewer.step(-1) },
      { keys: ["ArrowDown"], shown: "↓", does: "Next image or prompt", act: () => reviewer.step(1) },
      { keys: ["ArrowLeft"], shown: "←", does: "Previous run", act: () => reviewer.turn("previous") },
      { keys: ["ArrowRight"], shown: "→", does: "Next run", act: () => reviewer.turn("next") },
      { keys: ["u"], does: "Next unrated prompt or image", act: toUnrated },
    ];
    const followed = (/** @type {Shortcut} */ move) => (/** @type {string} */ key) => {
      move.act(key);
      this.focus();
    };
    return [
      ...moves.map((move) => ({ ...move, act: followed(move) })),
      { keys: ["n"], does: "Write a note (Esc leaves it)", act: () => this.#noteCard?.note.focus() },
      { keys: ["Enter", " "], does: "See the image large", act: () => this.#enlarge(reviewer.target) },
      { ...MORE_KEY, act: () => this.#more(reviewer.target) },
      { keys: ["c"], does: "Copy the prompt", act: () => this.#card?.copy.click() },
    ];
  }

  /** Also when the selected picture has been deleted: the letters that follow N must not be taken for shortcuts. */
  get #noteCard() {
    return this.#cards.get(this.#cursor.spot.number);
  }
}
