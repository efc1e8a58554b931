import { releaseButtons } from "../widgets/clicks.js";
import { openDialog } from "../widgets/dialog.js";
import { button, el, iconButton, message, setText } from "../widgets/dom.js";
import { listener, shortcutList } from "../widgets/keyboard.js";
import { refuseOwnDrops } from "./dragging.js";
import { Failures } from "./failures.js";
import { MORE_KEY } from "./more.js";
import { Pane } from "./pane.js";
import { verdictKeys } from "./verdict_keys.js";
import { Zoom } from "./zoom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Notice } from "../widgets/notice.js" */
/** @import { Shortcut } from "../widgets/keyboard.js" */
/** @import { Frame, Goal, Graphs, Reel, Surroundings } from "../types.js" */

/** One picture of a reel at full size, alone or beside a pinned one. */
export class Lightbox {
  #cursor;
  #surroundings;
  #panes;
  #zoom;
  #failures;
  #notice;
  #open;
  /** @type {HTMLImageElement[]} The next pictures, so that each is there when its turn comes. */
  #preloaded = [];
  #blank = message("", "");
  #compare = button("Compare", () => this.#togglePin(), { title: "Pin this image and look at others beside it" });

  /**
   * @param {Cursor} cursor
   * @param {Reel} reel
   * @param {Surroundings} surroundings
   * @param {Notice} notice The panel's. It is borrowed, so that Undo is still on offer after closing.
   * @param {(goal: Goal) => void} [open] For a reel of many runs: shows a picture in its own.
   */
  constructor(cursor, reel, surroundings, notice, open) {
    this.#cursor = cursor;
    this.reel = reel;
    this.#surroundings = surroundings;
    this.#notice = notice;
    this.#open = open;
    this.#failures = new Failures(cursor);
    /** @type {import("./pane.js").Actions} */
    const actions = {
      remove: (frame) => this.#delete(frame),
      more: (frame) => this.#more(frame),
      openWorkflow: (frame) => this.#openWorkflow(frame),
      openRun: open && ((frame) => this.#openRun(frame)),
      // The canvas is underneath. Closing in the same tick would end the drag.
      dragged: () => surroundings.openWorkflow && setTimeout(() => this.dialog.close()),
    };
    this.#panes = [0, 1].map(() => new Pane(cursor, actions));
    const stage = el("div", { class: "sm-stage" }, ...this.#panes.map((pane) => pane.element), this.#blank);
    this.#zoom = new Zoom(stage, () => this.show());
    const home = notice.element.parentElement;
    const foot = el("div", { class: "sm-stack sm-lightbox-foot" }, notice.element, this.#failures.element);
    this.dialog = openDialog(open ? "Selection" : reel.title, "sm-lightbox", stage, foot);
    this.dialog.addEventListener("close", () => foot.contains(notice.element) && home?.prepend(notice.element));
    this.#equip();
    this.show();
  }

  #equip() {
    const shortcuts = this.#shortcuts();
    const repeats = { "data-repeats": true };
    const tools = el(
      "div",
      { class: "sm-row sm-wrap sm-tools" },
      iconButton("left", "Previous image", () => this.reel.step(-1), repeats),
      iconButton("right", "Next image", () => this.reel.step(1), repeats),
      iconButton("minus", "Zoom out", () => this.#zoom.by(1 / 1.5), repeats),
      iconButton("plus", "Zoom in", () => this.#zoom.by(1.5), repeats),
      this.#compare,
      iconButton("keys", "Keyboard shortcuts", () => shortcuts.at(-1)?.act("?")),
    );
    this.dialog.querySelector("h2")?.after(tools);
    this.dialog.addEventListener("keydown", listener(shortcuts));
    releaseButtons(this.dialog, () => this.dialog.focus());
    refuseOwnDrops(this.dialog);
  }

  show() {
    if (!this.dialog.open) return;
    if (this.reel.isOver) return this.dialog.close();
    this.reel.prepare();
    const { current, pinned, title, blank, upcoming } = this.reel;
    const focused = document.activeElement;
    setText(/** @type {Element} */ (this.dialog.querySelector("h2")), title);
    this.#panes[0].show(pinned, current?.shown, this.#zoom.scale > 1);
    this.#panes[1].show(current, pinned?.shown, this.#zoom.scale > 1);
    this.#blank.hidden = Boolean(current);
    for (const [at, text] of blank.entries()) setText(this.#blank.children[at], current ? "" : text);
    if (this.dialog.contains(focused) && focused?.closest("[hidden]")) this.dialog.focus();
    this.#compare.setAttribute("aria-pressed", String(Boolean(pinned)));
    this.#failures.show();
    this.#preloaded = upcoming
      .map(({ url }) => this.#cursor.workspace.client.url(url))
      .map((src) => this.#preloaded.find((image) => image.getAttribute("src") === src) ?? el("img", { src }));
  }

  #togglePin() {
    this.reel.togglePin();
    this.show();
  }

  /** @param {Frame} frame */
  #delete(frame) {
    this.#notice.attempt(this.reel.remove(frame, (text, undo) => this.#notice.say(text, undo)));
  }

  /** @param {Frame} frame */
  #more(frame) {
    this.#notice.attempt(this.#cursor.aim.toggle(frame.run, frame));
  }

  /** @param {Frame} frame */
  #openRun({ run: { run, run_id }, number, picture }) {
    this.dialog.close();
    this.#open?.({ run, run_id, number, picture });
  }

  /** @param {Frame} frame */
  async #openWorkflow({ run, shown, number, prompt }) {
    const { workspace, session } = this.#cursor;
    if (!shown?.workflow) return;
    const name = `${session} run ${run.run} prompt ${number} image ${prompt.pictures.indexOf(shown) + 1}`;
    this.#notice.clear();
    try {
      const graphs = await workspace.client.getUrl(shown.workflow);
      if (!this.#surroundings.openWorkflow) return download(graphs, name);
      await this.#surroundings.openWorkflow(graphs, name);
      this.dialog.close();
    } catch (error) {
      this.#notice.fail(`The workflow could not be opened. ${/** @type {Error} */ (error).message}`);
    }
  }

  #shortcuts() {
    const reel = this.reel;
    const onTarget = (/** @type {(frame: Frame) => void} */ act) => () => reel.target && act(reel.target);
    const [one, clear, all, flawed] = verdictKeys((verdict) => reel.judgeAndMoveOn(verdict));
    /** @type {Shortcut[]} */
    const shortcuts = [
      // In a selection a prompt's other pictures may never be on show.
      ...(this.#open ? [one, clear, flawed] : [one, clear, all, flawed]),
      { keys: ["ArrowLeft", "ArrowUp"], shown: "←", does: "Previous image", act: () => reel.step(-1) },
      { keys: ["ArrowRight", "ArrowDown"], shown: "→", does: "Next image", act: () => reel.step(1) },
      { keys: ["z"], does: "Zoom in or out (or scroll, or pinch); drag to pan", act: () => this.#zoom.toggle() },
      { keys: ["c"], does: "Pin this image, to compare", act: () => this.#togglePin() },
      { keys: ["b"], does: "Mark as the prompt's best image", act: onTarget((frame) => frame.judge.toggleBest(frame)) },
      { ...MORE_KEY, act: onTarget((frame) => this.#more(frame)) },
      { keys: ["Delete"], does: "Move the image to the trash", act: onTarget((frame) => this.#delete(frame)) },
      { keys: ["?"], does: "Show these keys", act: () => openDialog("Keys", "", shortcutList(shortcuts)) },
    ];
    return shortcuts;
  }
}

/**
 * ComfyUI opens either kind of graph from a file.
 * @param {Graphs} graphs
 * @param {string} name
 */
function download({ workflow, prompt }, name) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(workflow ?? prompt)], { type: "application/json" }));
  el("a", { href, download: `${name}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
