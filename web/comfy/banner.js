import { Panel } from "../panel/panel.js";
import { undoReset } from "../panel/sessions/undo.js";
import { asApiError, folded } from "../panel/state/client.js";
import { countdown } from "../panel/widgets/countdown.js";
import { openDialog } from "../panel/widgets/dialog.js";
import { button, el, fill } from "../panel/widgets/dom.js";
import { isolate } from "../panel/widgets/keyboard.js";
import { Notice } from "../panel/widgets/notice.js";
import { soundSwitch } from "../panel/widgets/sound.js";

/** @import { Reset } from "../panel/sessions/undo.js" */
/** @import { Workspace } from "../panel/state/workspace.js" */
/** @import { Surroundings } from "../panel/types.js" */

/**
 * Says that a workflow is waiting, or has reset something, wherever its node is: off screen, in a subgraph, or queued
 * through the API.
 */
export class Banner {
  #workspace;
  #surroundings;
  #shown = "";
  #pauses = el("ul", { class: "sm-list" });
  #failure = new Notice();
  /** @type {Map<string, Notice>} */
  #resets = new Map();
  element = el("div", { class: "sm-root sm-banner", role: "status" }, this.#pauses, this.#failure.element);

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
    const { pauses } = this.#workspace;
    const state = JSON.stringify(pauses.map(({ token, session }) => [token, session]));
    if (state === this.#shown) return;
    this.#shown = state;
    this.#failure.clear();
    const rows = pauses.map(({ token, session, run, deadline }) =>
      el(
        "li",
        { class: "sm-row sm-wrap" },
        el("span", { class: "sm-grow" }, el("strong", {}, "Waiting for your review"), `: ${session}, run ${run}`),
        countdown(deadline),
        button("Review", () => this.#review(session), { class: "sm-button sm-primary" }),
        button("Continue", () => this.#continue(session)),
        button("Cancel job", () => this.#cancel(token), { title: "Its pictures and ratings stay" }),
        soundSwitch(),
      ),
    );
    fill(this.#pauses, ...rows);
  }

  /** @param {Reset} reset */
  announce(reset) {
    const notice = this.#resets.get(folded(reset.name)) ?? new Notice();
    this.#resets.set(folded(reset.name), notice);
    this.element.append(notice.element);
    const what = `${reset.kind === "session" ? "Session" : "Context file"} ${reset.name}`;
    notice.say(`${what} was reset. What it held is in the trash.`, async () => {
      notice.say(await undoReset(this.#workspace, reset));
    });
  }

  /**
   * Once a name is free for another session, Undo might move that one to the trash.
   * @param {string} name
   */
  withdrawReset(name) {
    this.#resets.get(folded(name))?.clear();
  }

  /** @param {string} session */
  async #continue(session) {
    this.#failure.clear();
    if ((await this.#workspace.saveAndContinue(session)) || !this.#workspace.pausesOf(session).length) return;
    this.#failure.fail(
      "Could not continue: the workflow is still waiting. Try again, or press Review to see what is not saved.",
    );
  }

  /** @param {string} token */
  async #cancel(token) {
    this.#failure.clear();
    const error = await this.#workspace.cancel(token).catch(asApiError);
    if (error && this.#workspace.pauses.some((pause) => pause.token === token)) {
      this.#failure.fail(`Could not cancel. ${error.message}`);
    }
  }

  /**
   * Only the artist closes this dialog. If it went when a pause timed out, their next keys would act on the graph.
   * @param {string} session
   */
  #review(session) {
    const root = el("div");
    const dialog = openDialog("Review", "sm-large", el("div", { class: "sm-holder" }, root));
    /** @type {Panel} */
    const panel = new Panel(root, this.#workspace, {
      ...this.#surroundings,
      choose: (other) => (panel.session = other),
      pauseEnded: () => dialog.close(),
      renamed: (from, to) => {
        panel.renamed(from, to);
        this.#surroundings.renamed(from, to);
      },
      openWorkflow: async (graphs, name) => {
        await this.#surroundings.openWorkflow?.(graphs, name);
        dialog.close();
      },
    });
    panel.session = session;
    root.focus();
  }
}
