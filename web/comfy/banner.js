import { countdown } from "../panel/widgets/countdown.js";
import { openDialog } from "../panel/widgets/dialog.js";
import { button, el, fill } from "../panel/widgets/dom.js";
import { isolate } from "../panel/widgets/keyboard.js";
import { Panel } from "../panel/panel.js";
import { soundSwitch } from "../panel/widgets/sound.js";

/** @import { Surroundings } from "../panel/types.js" */
/** @import { Workspace } from "../panel/state/workspace.js" */

/** Says that a workflow is waiting, wherever its node is: off screen, in a subgraph, or queued through the API. */
export class Banner {
  #workspace;
  #surroundings;
  /** @type {{dialog: HTMLDialogElement, panel: Panel} | undefined} */
  #reviewing;
  element = el("div", { class: "sm-root sm-banner", role: "status" });

  /**
   * @param {Workspace} workspace
   * @param {Omit<Surroundings, "choose">} surroundings
   */
  constructor(workspace, surroundings) {
    this.#workspace = workspace;
    this.#surroundings = surroundings;
    isolate(this.element);
    workspace.watch(this);
  }

  pausesChanged() {
    const rows = this.#workspace.pauses.map(({ session, run, deadline }) =>
      el(
        "div",
        { class: "sm-row sm-wrap" },
        el("span", { class: "sm-grow" }, el("strong", {}, "Waiting for your review"), `: ${session}, run ${run}`),
        countdown(deadline),
        button("Review", () => this.#review(session), { class: "sm-button sm-primary" }),
        button("Continue", async () => (await this.#workspace.saveAndContinue(session)) || this.#review(session)),
        soundSwitch(),
      ),
    );
    fill(this.element, ...rows);
    const open = this.#reviewing;
    if (open && !this.#workspace.pausesOf(open.panel.session).length) open.dialog.close();
  }

  /** @param {string} session */
  #review(session) {
    const root = el("div");
    const dialog = openDialog("Review", "sm-large", el("div", { class: "sm-holder" }, root));
    const choose = (/** @type {string} */ other) => (panel.session = other);
    const panel = new Panel(root, this.#workspace, { ...this.#surroundings, choose });
    choose(session);
    root.focus();
    this.#reviewing = { dialog, panel };
  }
}
