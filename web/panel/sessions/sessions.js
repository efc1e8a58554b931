import { Loader } from "../history/loader.js";
import { Space } from "../history/space.js";
import { asApiError, folded, sameSession } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, el, fill, when } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { Trash } from "./trash.js";

/** @import { Workspace } from "../state/workspace.js" */
/** @import { Surroundings } from "../types.js" */

/** The dialog for choosing and managing sessions. */
export class Sessions {
  #workspace;
  #current;
  #surroundings;
  #trash;
  /** @type {{session: string, changed: number}[]} */
  #known = [];
  #notice = new Notice();
  #loader = new Loader(() => this.#refresh());
  #filter = el("input", {
    placeholder: "Find a session, or name a new one",
    "aria-label": "Find a session, or name a new one",
    oninput: () => this.#showList(),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== "Enter" || event.isComposing || event.repeat) return;
      event.preventDefault();
      this.#list.querySelector("button")?.click();
    },
  });
  #list = el("ul", { class: "sm-list sm-session-list" });
  #actions = el("div", { class: "sm-stack" });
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
    this.#trash = new Trash(workspace, this.#notice, () => this.#refresh());
    const content = [this.#filter, this.#loader.problem, this.#list, this.#actions, this.#trash.element];
    const scroll = el(
      "div",
      { class: "sm-scroll sm-stack" },
      ...content,
      new Space(workspace.client).element,
      this.#file,
    );
    this.dialog = openDialog("Sessions", "sm-sessions", scroll, this.#notice.element);
    this.#filter.focus();
    this.#refresh();
    this.#trash.refresh();
  }

  async #refresh() {
    const answer = await this.#loader.load(this.#workspace.client.get("sessions"));
    if (!answer) return;
    this.#known = answer.sessions;
    this.#showList();
    this.#showActions();
  }

  /**
   * Do something to the session as the artist has left it, and then show the lists as they are.
   * @param {string} verb
   * @param {() => Promise<void>} action
   */
  async #attempt(verb, action) {
    await this.#workspace.outbox.flush(this.#current);
    const error = await action().catch(asApiError);
    if (error) return this.#notice.fail(`Could not ${verb}. ${error.message}`);
    this.#workspace.poll();
    await Promise.all([this.#refresh(), this.#trash.refresh()]);
  }

  #showList() {
    const typed = this.#filter.value.trim();
    const matches = this.#known.filter(({ session }) => folded(session).includes(folded(typed)));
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
    fill(
      this.#actions,
      el("h3", { class: "sm-one-line" }, session),
      el(
        "div",
        { class: "sm-row sm-wrap" },
        button("Rename", () => this.#askName("Rename", session)),
        button("Duplicate", () => this.#askName("Duplicate", `${session}-copy`)),
        button("Delete", () => this.#attempt("delete it", () => this.#delete(session))),
        this.#exportLink("Export zip", "export"),
        this.#exportLink("Export rated (JSONL)", "export_rated"),
        importing,
      ),
    );
  }

  /** @param {string} session */
  async #delete(session) {
    const { item } = await this.#workspace.client.post("delete_session", { session });
    this.#notice.say(`${session} is in the trash.`, async () => {
      this.#notice.say(`Restored as ${(await this.#workspace.restore(item)).name}.`);
      await Promise.all([this.#refresh(), this.#trash.refresh()]);
    });
  }

  /**
   * @param {string} label
   * @param {string} route
   */
  #exportLink(label, route) {
    const [session, { client }] = [this.#current, this.#workspace];
    const href = client.address(route, { session });
    const download = async () => {
      // A browser shows nothing of why a download was refused, so find out first whether the session can be read.
      await client.get("run", { session });
      this.#notice.clear();
      el("a", { href, download: "" }).click();
    };
    const onclick = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#attempt("export it", download);
    };
    return el("a", { class: "sm-button", href, download: "", onclick }, label);
  }

  /**
   * @param {"Rename" | "Duplicate"} verb
   * @param {string} suggestion
   */
  #askName(verb, suggestion) {
    const field = el("input", { class: "sm-grow", "aria-label": "New name", value: suggestion });
    const [from, route] = [this.#current, verb.toLowerCase()];
    const act = async () => {
      const { session } = await this.#workspace.client.post(route, { session: from, to: field.value });
      if (verb === "Rename") this.#surroundings.renamed(from, (this.#current = session));
      this.#notice.say(verb === "Rename" ? `Renamed to ${session}.` : `Copied as ${session}.`);
    };
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      if (field.readOnly) return;
      field.readOnly = true;
      await this.#attempt(`${route} it`, act);
      field.readOnly = false;
    };
    const cancel = () => {
      this.#notice.clear();
      this.#showActions();
    };
    const controls = [el("button", { class: "sm-button sm-primary" }, verb), button("Cancel", cancel)];
    fill(this.#actions, el("form", { class: "sm-row", onsubmit }, field, ...controls));
    field.select();
  }

  #import() {
    const file = this.#file.files?.[0];
    if (!file) return;
    this.#file.value = "";
    this.#notice.say(`Importing ${file.name}…`);
    this.#attempt(`import ${file.name}`, async () => {
      const { session } = await this.#workspace.client.upload("import", {}, file, "application/zip");
      this.#notice.say(`Imported as ${session}.`);
    });
  }
}
