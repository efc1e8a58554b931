import { Briefing } from "./taste/briefing.js";
import { asApiError } from "./state/client.js";
import { Cursor } from "./state/cursor.js";
import { openDialog } from "./widgets/dialog.js";
import { button, el, fill, icon, iconButton, message, setText } from "./widgets/dom.js";
import { Footer } from "./footer.js";
import { History } from "./history/history.js";
import { isolate, listener, shortcutList } from "./widgets/keyboard.js";
import { Review } from "./review/review.js";
import { Sessions } from "./sessions/sessions.js";
import { soundSwitch } from "./widgets/sound.js";
import { Taste } from "./taste/taste.js";

/** @import { ApiError } from "./state/client.js" */
/** @import { Shortcut } from "./widgets/keyboard.js" */
/** @import { Draft } from "./state/outbox.js" */
/** @import { Place, Surroundings, View } from "./types.js" */
/** @import { Workspace } from "./state/workspace.js" */

/** The review panel, the same in a node, in a dialog and on the full page. */
export class Panel {
  #surroundings;
  #cursor;
  /** @type {Review} */
  #review;
  #footer;
  /** @type {Map<View, HTMLButtonElement>} */
  #tabs;
  /** @type {View} */
  #view;
  #drawn = "";
  #followedPause = "";
  #name = el("span", { class: "sm-one-line" });
  #pageLink = el("a", { class: "sm-button sm-quiet sm-square", target: "_blank" }, icon("open"));
  #body = el("div", { class: "sm-view" });

  /**
   * @param {HTMLElement} root
   * @param {Workspace} workspace
   * @param {Surroundings} surroundings
   */
  constructor(root, workspace, surroundings) {
    this.root = root;
    this.#surroundings = surroundings;
    const cursor = new Cursor(
      workspace,
      () => this.#draw(),
      () => this.#review.isBusy,
    );
    const open = (/** @type {Place} */ place) => this.#open(place);
    this.#cursor = cursor;
    this.#footer = new Footer(cursor);
    this.#view = this.#review = new Review(cursor, (text) => this.#footer.say(text));
    /** @type {[View, string, string?][]} */
    const views = [
      [this.#review, "Review"],
      [new History(cursor, open), "History"],
      [new Taste(cursor, open), "Taste"],
      [new Briefing(cursor, () => this.#readerSettings), "LLM", "What the LLM will read"],
    ];
    this.#tabs = new Map(
      views.map(([view, label, title]) => [
        view,
        button(label, () => this.#switchTo(view), { class: "sm-tab", title }),
      ]),
    );
    root.classList.add("sm-root", "sm-panel");
    root.tabIndex = -1;
    fill(root, this.#header(), this.#body, this.#footer.element);
    this.#listen();
    this.#draw();
    workspace.watch(this);
  }

  get session() {
    return this.#cursor.session;
  }

  set session(session) {
    if (session.trim() === this.session) return;
    this.#followedPause = "";
    this.#footer.say("");
    this.#cursor.open(session.trim()).then(() => this.pausesChanged());
  }

  /** Whether the artist is in the middle of something, so that the panel must not be taken away. */
  get isBusy() {
    return this.#review.isBusy;
  }

  get #readerSettings() {
    return this.#surroundings.readerSettings?.(this.session) ?? {};
  }

  poll() {
    const shown = this.root.offsetWidth > 0;
    if (shown && !document.hidden) this.#cursor.poll();
    return shown;
  }

  /** The server says that something has changed. */
  reload() {
    if (this.root.isConnected) this.#cursor.load();
  }

  /** @param {Draft} [saved] */
  draftsChanged(saved) {
    if (saved && this.root.isConnected) {
      this.#cursor.acknowledge(saved);
      this.#footer.say("Saved");
    }
    this.#draw();
  }

  pausesChanged() {
    const [pause] = this.#cursor.workspace.pausesOf(this.session);
    if (pause && pause.token !== this.#followedPause && !this.#review.isBusy) {
      this.#followedPause = pause.token;
      if (!this.#view.element.contains(document.activeElement)) this.#switchTo(this.#review);
      if (this.#cursor.run?.run !== pause.runs[0]) this.#cursor.goTo(pause.runs[0]);
    }
    this.#footer.show();
  }

  showLatest() {
    this.#cursor.goTo(null);
  }

  #chooseSession() {
    new Sessions(this.#cursor.workspace, this.session, this.#surroundings);
  }

  #header() {
    const picker = button(this.#name, () => this.#chooseSession(), {
      class: "sm-button sm-picker",
      title: "Choose or manage sessions",
      "aria-haspopup": "dialog",
    });
    picker.append(icon("down"));
    this.#pageLink.title = this.#pageLink.ariaLabel = "Open as a full page";
    return el(
      "div",
      { class: "sm-row sm-header" },
      picker,
      el("div", { class: "sm-tabs", role: "group", "aria-label": "Views" }, ...this.#tabs.values()),
      iconButton("keys", "Keyboard shortcuts", () => this.#help()),
      this.#surroundings.linkToPage && this.#pageLink,
    );
  }

  /** @returns {Shortcut[]} */
  get #generalShortcuts() {
    return [
      { keys: ["Ctrl+Enter"], does: "Save Feedback, and continue a pause", act: () => void this.#footer.save() },
      { keys: ["?"], does: "Show these keys", act: () => this.#help() },
    ];
  }

  #listen() {
    const reviewing = listener([...this.#review.shortcuts, ...this.#generalShortcuts]);
    const elsewhere = listener(this.#generalShortcuts);
    this.root.addEventListener("keydown", (event) => {
      (this.root.contains(this.#review.element) ? reviewing : elsewhere)(event);
    });
    isolate(this.root);
  }

  #help() {
    const sound = el("div", { class: "sm-row" }, soundSwitch(), "Sound when the workflow pauses");
    const list = shortcutList([...this.#review.shortcuts, ...this.#generalShortcuts]);
    openDialog("Keys", "", el("div", { class: "sm-scroll sm-stack" }, list, sound));
  }

  /** @param {Place} place */
  async #open(place) {
    await this.#cursor.goTo(place.run, place.number);
    this.#switchTo(this.#review);
    this.#review.focus();
  }

  /** @param {View} view */
  #switchTo(view) {
    this.#view = view;
    this.#drawn = "";
    this.#draw();
  }

  #draw() {
    const { session, run, error, workspace } = this.#cursor;
    setText(this.#name, session || "Choose a session");
    this.#pageLink.href = workspace.client.address("page", { session });
    for (const [view, tab] of this.#tabs) tab.setAttribute("aria-pressed", String(view === this.#view));
    this.#footer.show();

    // While the server is away the run stays on show, so that reviewing can go on.
    const obstacle = error && (error.code !== "offline" || !run) ? error : null;
    const settings = this.#view instanceof Briefing && this.#readerSettings;
    const images = run?.prompts.map((prompt) => prompt.images);
    const state = JSON.stringify([session, obstacle?.message, run?.version, images, settings]);
    const changed = state !== this.#drawn;
    this.#drawn = state;
    if (obstacle || !session) {
      if (changed) fill(this.#body, this.#explain(obstacle));
      return;
    }
    if (this.#body.firstChild !== this.#view.element) fill(this.#body, this.#view.element);
    if (changed || this.#view === this.#review) this.#view.refresh();
  }

  /** @param {ApiError | null} error */
  #explain(error) {
    if (!error) return message("No session chosen", "Choose one above, or run the workflow once if it makes the name.");
    const recover = async () => {
      const answer = await this.#cursor.workspace.client.post("recover", { session: this.session }).catch(asApiError);
      this.#footer.say(answer instanceof Error ? answer.message : "Restored. The damaged file is in the trash.");
      await this.#cursor.load();
    };
    const offer = error.goodCopy && button("Restore the last good copy", recover, { class: "sm-button sm-primary" });
    return message("This session cannot be shown", error.message, offer);
  }
}
