import { Briefing } from "./taste/briefing.js";
import { sameSession } from "./state/client.js";
import { Cursor } from "./state/cursor.js";
import { openDialog } from "./widgets/dialog.js";
import { button, el, fill, icon, iconButton, message, setText } from "./widgets/dom.js";
import { Footer } from "./footer.js";
import { History } from "./history/history.js";
import { takeDrops } from "./importing/drops.js";
import { Imports } from "./importing/imports.js";
import { isolate, listener, shortcutList } from "./widgets/keyboard.js";
import { refuseOwnDrops } from "./review/dragging.js";
import { reloadBroken } from "./review/media.js";
import { Review } from "./review/review.js";
import { Sessions } from "./sessions/sessions.js";
import { soundSwitch } from "./widgets/sound.js";
import { Encoder } from "./taste/encoder.js";
import { Taste } from "./taste/taste.js";

/** @import { ApiError } from "./state/client.js" */
/** @import { Shortcut } from "./widgets/keyboard.js" */
/** @import { Edit, Goal, Surroundings, View } from "./types.js" */
/** @import { Workspace } from "./state/workspace.js" */

/** The review panel, the same in a node, in a dialog and on the full page. */
export class Panel {
  #surroundings;
  #cursor;
  /** @type {Review} */
  #review;
  #footer;
  #imports;
  /** @type {Map<View, HTMLButtonElement>} */
  #tabs;
  /** @type {View} */
  #view;
  #drawn = "";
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
    const cursor = new Cursor(workspace, {
      changed: (saved) => this.#changed(saved),
      renamed: (from, to) => surroundings.renamed(from, to),
      missing: (run) => this.#footer.notice.fail(`Run ${run} is no longer in this session.`),
      isShown: () => root.offsetWidth > 0 && !document.hidden,
      isEngaged: () => this.#review.isEngaged,
    });
    const open = (/** @type {Goal} */ goal) => this.#open(goal);
    this.#cursor = cursor;
    this.#footer = new Footer(cursor, {
      open,
      isReviewing: () => this.#view === this.#review,
      pauseEnded: () => surroundings.pauseEnded?.(),
    });
    this.#view = this.#review = new Review(cursor, this.#footer, surroundings);
    /** @type {[View, string, string?][]} */
    const views = [
      [this.#review, "Review"],
      [new History(cursor, open, this.#review), "History"],
      [new Taste(cursor, open), "Taste"],
      [new Briefing(cursor, () => this.#readerSettings), "LLM", "What the LLM will read"],
    ];
    this.#tabs = new Map(
      views.map(([view, label, title]) => [
        view,
        button(label, () => this.#switchTo(view), { class: "sm-tab", title }),
      ]),
    );
    this.#imports = new Imports(cursor, this.#footer.notice, {
      rate: () => this.#review.rateInformative(),
      browse: () => this.#switchTo(views[1][0]),
    });
    root.classList.add("sm-root", "sm-panel");
    root.tabIndex = -1;
    const offer = new Encoder(workspace.client, { isOffer: true });
    // Below the cards, so that no star moves under the pointer when an import's row grows.
    fill(root, this.#header(), offer.element, this.#body, this.#imports.element, this.#footer.element);
    this.#listen();
    this.#draw();
    workspace.watch(this);
  }

  get session() {
    return this.#cursor.session;
  }

  set session(session) {
    if (session.trim() === this.session) return;
    this.#footer.notice.clear();
    this.#cursor.open(session.trim());
  }

  /**
   * Take the session's new name, if it is this panel's, without moving.
   * @param {string} from
   * @param {string} to
   */
  renamed(from, to) {
    if (sameSession(this.session, from)) this.#cursor.rename(to);
  }

  /** Whether the artist is in the middle of something, so that the panel must not be taken away. */
  get isBusy() {
    return this.#review.isEngaged || !this.#cursor.follower.isIdle;
  }

  get #readerSettings() {
    return this.#surroundings.readerSettings?.(this.session) ?? {};
  }

  /** Returns whether pauses are of interest. They are in a background tab too, for the chime. */
  poll() {
    const shown = this.root.offsetWidth > 0;
    if (!shown || this.#cursor.error) return shown;
    reloadBroken(this.#review.lightbox?.dialog.open ? this.#review.lightbox.dialog : this.root);
    this.#watchLatest();
    this.#imports.poll();
    return shown;
  }

  /** The other tabs show the whole session, while the cursor asks only after its own run. */
  async #watchLatest() {
    const { run, gone, feed } = this.#cursor;
    if (this.#view === this.#review || !(run?.next || gone) || document.hidden) return;
    await feed.fetch(null);
    this.#draw();
  }

  /** The server says that something has changed. */
  reload() {
    if (this.root.isConnected) this.#cursor.load();
  }

  showLatest() {
    this.#cursor.goTo({ run: null });
  }

  /** The artist has pressed Run. That asks for the next new run, unless they use the panel before it comes. */
  expectRun() {
    this.#cursor.follower.expectAfter(this.#cursor.run?.latest ?? 0);
  }

  /** @param {Edit} [saved] */
  #changed(saved) {
    if (saved && sameSession(saved.session, this.session)) this.#footer.say("Saved");
    this.#draw();
  }

  #chooseSession() {
    const cursor = this.#cursor;
    const { dialog } = new Sessions(cursor.workspace, this.session, this.#surroundings);
    // The run is gone by the artist's own hand, if it went while this was open.
    dialog.addEventListener("close", () =>
      cursor.load().then(() => cursor.gone && !this.#review.isEngaged && this.showLatest()),
    );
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
      iconButton("pictures", "Import pictures", () => this.#imports.choose(), { "aria-haspopup": "dialog" }),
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
    const cursor = this.#cursor;
    for (const type of ["keydown", "pointerdown"])
      this.root.addEventListener(type, () => cursor.follower.touch(), true);
    for (const type of ["pointermove", "wheel"])
      this.root.addEventListener(type, () => cursor.follower.stir(), { passive: true });
    // A run that arrived now would take the rest of the word for shortcuts.
    this.root.addEventListener("input", () => cursor.stay());
    isolate(this.root);
    refuseOwnDrops(this.root);
    takeDrops(this.root, (files) => this.#imports.choose(files));
  }

  #help() {
    const sound = el("div", { class: "sm-row" }, soundSwitch(), "Sound when the workflow pauses");
    const list = shortcutList([...this.#review.shortcuts, ...this.#generalShortcuts]);
    openDialog("Keys", "", el("div", { class: "sm-scroll sm-stack" }, list, sound));
  }

  /** @param {Goal} goal Until it has come, the tab that asked stays. */
  #open(goal) {
    this.#cursor.goTo(goal, () => {
      this.#switchTo(this.#review);
      this.#review.focus();
    });
  }

  /** @param {View} view */
  #switchTo(view) {
    this.#cursor.stay();
    this.#view = view;
    this.#drawn = "";
    this.#draw();
  }

  #draw() {
    const { session, run, error, workspace, feed } = this.#cursor;
    setText(this.#name, session || "Choose a session");
    this.#pageLink.href = workspace.client.address("page", { session });
    for (const [view, tab] of this.#tabs) tab.setAttribute("aria-pressed", String(view === this.#view));
    this.#footer.show();
    this.#review.lightbox?.show();
    this.#imports.follow(this.#view === this.#review && Boolean(run?.imported));

    // While the server is away the run stays on show, so that reviewing can go on. Nor is a note cut short.
    const obstacle = error && (!run || (error.code !== "offline" && !this.#review.isEngaged)) ? error : null;
    const settings = this.#view instanceof Briefing && this.#readerSettings;
    const images = run?.prompts.map((prompt) => prompt.pictures.map((picture) => picture.url));
    const state = JSON.stringify([session, obstacle?.message, feed.stamp, images, settings]);
    const [changed, isEntered] = [state !== this.#drawn, !this.#drawn];
    this.#drawn = state;
    if (obstacle || !session) {
      if (changed) fill(this.#body, this.#explain(obstacle));
      return;
    }
    if (this.#body.firstChild !== this.#view.element) fill(this.#body, this.#view.element);
    if (changed || this.#view === this.#review) this.#view.refresh(isEntered);
  }

  /** @param {ApiError | null} error */
  #explain(error) {
    if (!error) return message("No session chosen", "Choose one above, or run the workflow once if it makes the name.");
    return message("This session cannot be shown", error.message, error.goodCopy && this.#review.recoverButton());
  }
}
