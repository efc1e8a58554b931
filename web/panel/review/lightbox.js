import { beside, compare } from "../state/runs.js";
import { releaseButtons } from "../widgets/clicks.js";
import { openDialog } from "../widgets/dialog.js";
import { button, el, iconButton, message } from "../widgets/dom.js";
import { listener, shortcutList } from "../widgets/keyboard.js";
import { refuseOwnDrops } from "./dragging.js";
import { Failures } from "./failures.js";
import { Pane } from "./pane.js";
import { verdictKeys } from "./verdict_keys.js";
import { Zoom } from "./zoom.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Item } from "../state/runs.js" */
/** @import { Notice } from "../widgets/notice.js" */
/** @import { Reviewer } from "../state/reviewer.js" */
/** @import { Shortcut } from "../widgets/keyboard.js" */
/** @import { Graphs, Spot, Surroundings } from "../types.js" */

/** The selected picture at full size, alone or beside a pinned one. */
export class Lightbox {
  #cursor;
  #reviewer;
  #surroundings;
  /** @type {Spot | undefined} */
  #pinned;
  #panes;
  #zoom;
  #failures;
  #notice;
  #deleted = message("This image has been deleted", "The arrows lead to the others.");
  #compare = button("Compare", () => this.#togglePin(), { title: "Pin this image and look at others beside it" });

  /**
   * @param {Cursor} cursor
   * @param {Reviewer} reviewer
   * @param {Surroundings} surroundings
   * @param {Notice} notice The panel's. It is borrowed, so that Undo is still on offer after closing.
   */
  constructor(cursor, reviewer, surroundings, notice) {
    this.#cursor = cursor;
    this.#reviewer = reviewer;
    this.#surroundings = surroundings;
    this.#notice = notice;
    this.#failures = new Failures(cursor);
    /** @type {import("./pane.js").Actions} */
    const actions = {
      remove: (item) => this.#delete(item),
      openWorkflow: (item) => this.#openWorkflow(item),
      // The canvas is underneath. Closing in the same tick would end the drag.
      dragged: () => surroundings.openWorkflow && setTimeout(() => this.dialog.close()),
    };
    this.#panes = [0, 1].map(() => new Pane(cursor.workspace.client, reviewer, actions));
    const stage = el("div", { class: "sm-stage" }, ...this.#panes.map((pane) => pane.element), this.#deleted);
    this.#zoom = new Zoom(stage, () => this.show());
    const home = notice.element.parentElement;
    const foot = el("div", { class: "sm-stack sm-lightbox-foot" }, notice.element, this.#failures.element);
    this.dialog = openDialog(`Run ${cursor.run?.run}`, "sm-lightbox", stage, foot);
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
      iconButton("left", "Previous image", () => this.#step(-1), repeats),
      iconButton("right", "Next image", () => this.#step(1), repeats),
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

  /** The pictures that can be stepped through. */
  get #others() {
    return this.#cursor.items.filter((item) => item.shown && !(this.#pinned && !compare(item, this.#pinned)));
  }

  show() {
    const { items, selected } = this.#cursor;
    if (!items.some((item) => item.shown)) return this.dialog.close();
    const current = selected?.shown && selected;
    const pinned = items.find(
      (item) => item.shown && this.#pinned && !compare(item, this.#pinned) && compare(item, this.#cursor.spot),
    );
    if (!pinned) this.#pinned = undefined;
    const focused = document.activeElement;
    this.#panes[0].show(pinned, current?.shown, this.#zoom.scale > 1);
    this.#panes[1].show(current, pinned?.shown, this.#zoom.scale > 1);
    this.#deleted.hidden = Boolean(current);
    if (this.dialog.contains(focused) && focused?.closest("[hidden]")) this.dialog.focus();
    this.#compare.setAttribute("aria-pressed", String(Boolean(pinned)));
    this.#failures.show();
  }

  /** @param {number} way 1 or -1. It goes round at the ends. */
  #step(way) {
    const others = this.#others;
    const next = beside(others, this.#cursor.spot, way) ?? others.at(way > 0 ? 0 : -1);
    if (next && this.#cursor.phase !== "moving") this.#cursor.select(next);
  }

  #togglePin() {
    this.#pinned = this.#pinned || this.#others.length < 2 ? undefined : this.#reviewer.target;
    if (this.#pinned) this.#step(1);
    else this.show();
  }

  /** @param {Parameters<Reviewer["judge"]>[0]} verdict */
  #judgeAndMoveOn(verdict) {
    const judged = this.#panes[1].item && this.#reviewer.judge(verdict);
    const next = judged && beside(this.#others, judged, 1);
    if (next) this.#cursor.select(next);
  }

  /** @param {Item} item */
  #delete(item) {
    const { spot, run } = this.#cursor;
    const others = this.#others;
    const heir = compare(item, spot)
      ? spot
      : (beside(others, spot, 1) ?? beside(others, spot, -1) ?? this.#pinned ?? spot);
    const then = { run: run?.run ?? 0, number: heir.number, picture: heir.picture };
    this.#notice.attempt(this.#reviewer.deletePicture(item, then, (text, undo) => this.#notice.say(text, undo)));
  }

  /** @param {Item} item */
  async #openWorkflow({ shown, number, prompt }) {
    const { workspace, session, run } = this.#cursor;
    if (!shown?.workflow) return;
    const name = `${session} run ${run?.run} prompt ${number} image ${prompt.pictures.indexOf(shown) + 1}`;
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
    const onTarget = (/** @type {(item: Item) => void} */ act) => () => {
      const item = this.#reviewer.target;
      if (item?.shown) act(item);
    };
    /** @type {Shortcut[]} */
    const shortcuts = [
      ...verdictKeys((verdict) => this.#judgeAndMoveOn(verdict)),
      { keys: ["ArrowLeft", "ArrowUp"], shown: "←", does: "Previous image", act: () => this.#step(-1) },
      { keys: ["ArrowRight", "ArrowDown"], shown: "→", does: "Next image", act: () => this.#step(1) },
      { keys: ["z"], does: "Zoom in or out (or scroll, or pinch); drag to pan", act: () => this.#zoom.toggle() },
      { keys: ["c"], does: "Pin this image, to compare", act: () => this.#togglePin() },
      {
        keys: ["b"],
        does: "Mark as the prompt's best image",
        act: onTarget((item) => this.#reviewer.toggleBest(item)),
      },
      { keys: ["Delete"], does: "Move the image to the trash", act: onTarget((item) => this.#delete(item)) },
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
