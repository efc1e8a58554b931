import { asApiError, sameSession } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, counted, el, fill, setText, when } from "../widgets/dom.js";

/** @import { Surroundings, TrashItem } from "../types.js" */
/** @import { Workspace } from "../state/workspace.js" */

/** The dialog for choosing and managing sessions, and the trash. */
export class Sessions {
  #workspace;
  #current;
  #surroundings;
  /** @type {{session: string, changed: number}[]} */
  #known = [];
  #status = el("p", { role: "status" });
  #filter = el("input", {
    placeholder: "Find a session, or name a new one",
    "aria-label": "Find a session, or name a new one",
    oninput: () => this.#showList(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.#list.querySelector("button")?.click();
    },
  });
  #list = el("ul", { class: "sm-list sm-session-list" });
  #actions = el("div", { class: "sm-stack" });
  #trashTitle = el("summary");
  #trash = el("div", { class: "sm-stack" });
  #file = el("input", { type: "file", accept: ".zip", hidden: true, onchange: () => this.#import() });

  /**
   * @param {Workspace} workspace
   * @param {string} current
   * @param {Surroundings} surroundings
   */
  constructor(workspace, current, surroundings) {
    this.#workspace = workspace;
    this.#current = current.trim();
    this.#surroundings = surroundings;
    const trash = el("details", {}, this.#trashTitle, this.#trash);
    const content = [this.#filter, this.#list, this.#actions, this.#status, trash, this.#file];
    this.dialog = openDialog("Sessions", "", el("div", { class: "sm-scroll sm-stack" }, ...content));
    this.#filter.focus();
    this.#attempt(async () => "");
  }

  /**
   * Do something, say how it went, and show the lists as they then are.
   * @param {() => Promise<string>} action
   */
  async #attempt(action) {
    const { client, outbox } = this.#workspace;
    try {
      await outbox.flush(this.#current);
      const outcome = await action();
      const [{ sessions }, { items }] = await Promise.all([client.get("sessions"), client.get("trash")]);
      this.#known = sessions;
      this.#showList();
      this.#showActions();
      this.#showTrash(items);
      this.#report(outcome, false);
    } catch (error) {
      this.#report(asApiError(error).message, true);
    }
    this.#workspace.poll();
  }

  /**
   * @param {string} text
   * @param {boolean} failed
   */
  #report(text, failed) {
    setText(this.#status, text);
    this.#status.className = failed ? "sm-problem" : "";
  }

  #showList() {
    const typed = this.#filter.value.trim();
    const matches = this.#known.filter(({ session }) => session.toLowerCase().includes(typed.toLowerCase()));
    matches.sort((a, b) => Number(sameSession(b.session, typed)) - Number(sameSession(a.session, typed)));
    const row = (/** @type {string} */ session, /** @type {string} */ detail) => {
      const control = button(el("span", { class: "sm-grow sm-one-line" }, session), () => this.#choose(session), {
        class: "sm-button sm-quiet sm-choice",
        "aria-current": sameSession(session, this.#current) && "true",
      });
      control.append(el("span", { class: "sm-muted" }, detail));
      return el("li", {}, control);
    };
    fill(
      this.#list,
      ...matches.map(({ session, changed }) => row(session, when(changed * 1000))),
      typed && !matches.some(({ session }) => sameSession(session, typed)) && row(typed, "New session"),
      !typed && !matches.length && el("li", { class: "sm-muted" }, "No sessions yet. Name one above, or import one."),
    );
  }

  /** @param {string} session */
  #choose(session) {
    this.dialog.close();
    this.#surroundings.choose(session);
  }

  #showActions() {
    const session = this.#current;
    const importing = button("Import a zip", () => this.#file.click());
    if (!this.#known.some((known) => sameSession(known.session, session))) {
      return fill(this.#actions, el("div", {}, importing));
    }
    const download = (/** @type {string} */ label, /** @type {string} */ route) =>
      el("a", { class: "sm-button", href: this.#workspace.client.address(route, { session }), download: "" }, label);
    const remove = async () => {
      await this.#workspace.client.post("delete_session", { session });
      return `${session} is in the trash.`;
    };
    fill(
      this.#actions,
      el("h3", { class: "sm-one-line" }, session),
      el(
        "div",
        { class: "sm-row sm-wrap" },
        button("Rename", () => this.#askName("Rename", session)),
        button("Duplicate", () => this.#askName("Duplicate", `${session}-copy`)),
        button("Delete", () => this.#attempt(remove)),
        download("Export zip", "export"),
        download("Export rated (JSONL)", "export_rated"),
        importing,
      ),
    );
  }

  /**
   * @param {"Rename" | "Duplicate"} verb
   * @param {string} suggestion
   */
  #askName(verb, suggestion) {
    const field = el("input", { class: "sm-grow", "aria-label": "New name", value: suggestion });
    const act = async () => {
      const from = this.#current;
      const { session } = await this.#workspace.client.post(verb.toLowerCase(), { session: from, to: field.value });
      if (verb === "Duplicate") return `Copied as ${session}.`;
      this.#surroundings.renamed(from, (this.#current = session));
      return `Renamed to ${session}.`;
    };
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#attempt(act);
    };
    const controls = [
      el("button", { class: "sm-button sm-primary" }, verb),
      button("Cancel", () => this.#showActions()),
    ];
    fill(this.#actions, el("form", { class: "sm-row", onsubmit }, field, ...controls));
    field.select();
  }

  #import() {
    const file = this.#file.files?.[0];
    if (!file) return;
    this.#file.value = "";
    this.#report(`Importing ${file.name}…`, false);
    this.#attempt(async () => `Imported as ${(await this.#workspace.client.importZip(file)).session}.`);
  }

  /** @param {TrashItem[]} items */
  #showTrash(items) {
    const { client, outbox } = this.#workspace;
    const restore = async (/** @type {TrashItem} */ item) => {
      const restored = await client.post("restore", { id: item.id });
      await outbox.flush(this.#current);
      return `Restored: ${described(restored)}.`;
    };
    const rows = items.map((item) =>
      el(
        "li",
        { class: "sm-row" },
        el("span", { class: "sm-grow" }, described(item), el("span", { class: "sm-muted" }, ` ${when(item.deleted)}`)),
        button("Restore", () => this.#attempt(() => restore(item)), { "aria-label": `Restore ${described(item)}` }),
      ),
    );
    const empty = () => this.#attempt(() => client.post("empty_trash", {}).then(() => "The trash is empty."));
    const confirm = () =>
      fill(
        footer,
        button(`Delete ${counted(items.length, "item")} for good`, empty, { class: "sm-button sm-danger" }),
        button("Keep them", () => this.#showTrash(items)),
      );
    /** @type {HTMLElement} */
    const footer = el("div", { class: "sm-row" }, items.length ? button("Empty the trash", confirm) : "Nothing here.");
    setText(this.#trashTitle, `Trash (${items.length})`);
    fill(this.#trash, el("ul", { class: "sm-list" }, ...rows), footer);
  }
}

/** @param {TrashItem} item */
function described({ kind, name, run, prompt }) {
  const descriptions = {
    session: `Session ${name}`,
    run: `Run ${run} of ${name}`,
    image: `Image from ${name}, run ${run}, prompt ${prompt}`,
    context: `Context file ${name}`,
  };
  return descriptions[kind];
}
