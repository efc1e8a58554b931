import { Loader } from "../history/loader.js";
import { asApiError } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, counted, el, fill, setText, when } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";

/** @import { Workspace } from "../state/workspace.js" */
/** @import { TrashItem } from "../types.js" */

/**
 * The trash in a dialog of its own.
 * @param {Workspace} workspace
 */
export function openTrash(workspace) {
  const notice = new Notice();
  const trash = new Trash(workspace, notice, () => {});
  trash.element.open = true;
  openDialog("Trash", "sm-sessions", el("div", { class: "sm-scroll" }, trash.element), notice.element);
  trash.refresh();
}

/** What has been deleted, to restore or to delete for good. */
export class Trash {
  #workspace;
  #notice;
  #changed;
  #loader = new Loader(() => this.refresh());
  #title = el("summary", {}, "Trash");
  #list = el("ul", { class: "sm-list" });
  #footer = el("div", { class: "sm-row sm-wrap" });
  element = el(
    "details",
    {},
    this.#title,
    el("div", { class: "sm-stack" }, this.#loader.problem, this.#list, this.#footer),
  );

  /**
   * @param {Workspace} workspace
   * @param {Notice} notice
   * @param {() => void} changed Called when something has left the trash.
   */
  constructor(workspace, notice, changed) {
    this.#workspace = workspace;
    this.#notice = notice;
    this.#changed = changed;
  }

  async refresh() {
    /** @type {{items: TrashItem[]} | undefined} */
    const answer = await this.#loader.load(this.#workspace.client.get("trash"));
    if (!answer) return;
    setText(this.#title, `Trash (${answer.items.length})`);
    fill(this.#list, ...answer.items.map((item) => this.#row(item)));
    this.#offerEmptying(answer.items.map(({ id }) => id));
  }

  /** @param {TrashItem} item */
  #row(item) {
    const restore = async () => `Restored: ${described(await this.#workspace.restore(item.id))}.`;
    return el(
      "li",
      { class: "sm-row" },
      el("span", { class: "sm-grow" }, described(item), el("span", { class: "sm-muted" }, ` ${when(item.deleted)}`)),
      button("Restore", () => this.#attempt(restore), { "aria-label": `Restore ${described(item)}` }),
    );
  }

  /** @param {string[]} ids Those on show. What has reached the trash since then stays. */
  #offerEmptying(ids) {
    const items = counted(ids.length, "item");
    const empty = async () => {
      await this.#workspace.client.post("empty_trash", { ids });
      return `Deleted ${items} for good.`;
    };
    // The harmless button takes the place of the one that was pressed.
    const confirm = () =>
      fill(
        this.#footer,
        button("Keep them", () => this.#offerEmptying(ids), { class: "sm-button sm-emptying" }),
        button(`Delete ${items} for good`, () => this.#attempt(empty), { class: "sm-button sm-danger" }),
      );
    fill(
      this.#footer,
      ids.length ? button("Empty the trash", confirm, { class: "sm-button sm-emptying" }) : "Nothing here.",
    );
  }

  /** @param {() => Promise<string>} action */
  async #attempt(action) {
    const outcome = await action().catch(asApiError);
    if (outcome instanceof Error) this.#notice.fail(outcome.message);
    else this.#notice.say(outcome);
    this.#changed();
    await this.refresh();
  }
}

/** @param {TrashItem} item */
function described({ kind, name, run, prompt }) {
  const descriptions = {
    session: `Session ${name}`,
    run: `Run ${run} of ${name}`,
    image: `Image from ${name}, run ${run}, prompt ${prompt}`,
    context: `Context file ${name}`,
    pruned: `Older blocks pruned from ${name}`,
  };
  return descriptions[kind];
}
