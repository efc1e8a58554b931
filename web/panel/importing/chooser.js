import { asApiError } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, counted, el, fill, setText } from "../widgets/dom.js";
import { takeDrops } from "./drops.js";
import { Folders } from "./folders.js";

/** @import { Client } from "../state/client.js" */
/** @import { Chosen } from "./types.js" */

const FAVOURITE = 5;
const NAMED = 3;
const { compare } = new Intl.Collator(undefined, { numeric: true });

/** The dialog that asks what to import. */
export class Chooser {
  #start;
  #folders;
  /** @type {Chosen[]} */
  #files = [];
  #isBusy = false;
  #picker = el("input", {
    type: "file",
    accept: "image/png,image/jpeg,image/webp",
    multiple: true,
    hidden: true,
    onchange: () => this.#picked(),
  });
  #chosen = el("span", { class: "sm-grow", role: "status" });
  #favourites = el("input", { type: "checkbox" });
  #problem = el("p", { class: "sm-problem", role: "alert" });
  #go = button("", () => this.#submit(), { class: "sm-button sm-primary" });

  /**
   * @param {Client} client
   * @param {string} session
   * @param {(what: string | Chosen[], rating: number) => Promise<void>} start Given a folder, or files.
   * @param {Promise<Chosen[]>} [dropped]
   */
  constructor(client, session, start, dropped) {
    this.#start = start;
    this.#folders = new Folders(client, () => this.#show());
    const pick = button("Choose files", () => this.#picker.click());
    const source = [
      el("div", { class: "sm-row sm-drop-zone" }, this.#chosen, pick, this.#picker),
      this.#folders.element,
    ];
    const label = el(
      "span",
      {},
      "These are my favourites ",
      el("span", { class: "sm-muted" }, `(rate them ${FAVOURITE})`),
    );
    const favourites = el("label", { class: "sm-row sm-grow" }, this.#favourites, label);
    const last = el("div", { class: "sm-row sm-wrap" }, favourites, this.#go);
    this.dialog = openDialog(
      `Import pictures into ${session}`,
      "sm-importing",
      el("div", { class: "sm-scroll sm-stack" }, ...source),
      el("div", { class: "sm-stack sm-import-end" }, this.#problem, last),
    );
    takeDrops(this.dialog, (files) => this.#take(files));
    this.#show();
    if (dropped) this.#take(dropped);
    else this.#folders.open([]);
  }

  #picked() {
    const files = [...(this.#picker.files ?? [])].map((file) => ({ name: file.name, file }));
    this.#picker.value = "";
    if (files.length) this.#take(Promise.resolve(files));
  }

  /** @param {Promise<Chosen[]>} coming They join those chosen before. */
  async #take(coming) {
    this.#folders.element.hidden = true;
    this.#show();
    setText(this.#chosen, "Looking through them…");
    try {
      const files = await coming;
      this.#files = this.#files.concat(files).sort((first, second) => compare(first.name, second.name));
      setText(this.#problem, files.length ? "" : "There are no files in that folder.");
    } catch (error) {
      setText(this.#problem, `The browser could not read that folder (${error}). Drop its files instead.`);
    }
    this.#show();
    this.#go.focus();
  }

  /** @returns {string | Chosen[] | null} */
  get #what() {
    if (!this.#folders.element.hidden) return this.#folders.folder;
    return this.#files.length ? this.#files : null;
  }

  #show() {
    const count = this.#files.length;
    const names = this.#files.slice(0, NAMED).map(({ name }) => name);
    const more = count > NAMED ? ` and ${(count - NAMED).toLocaleString()} more` : "";
    fill(this.#chosen, count ? names.join(", ") + more : "Drop PNG, JPEG or WebP files here, or folders of them.");
    setText(
      this.#go,
      count ? `Import ${counted(count, "file")}` : this.#what === null ? "Import" : "Import this folder",
    );
    this.#go.setAttribute("aria-disabled", String(this.#what === null || this.#isBusy));
  }

  async #submit() {
    const what = this.#what;
    if (what === null || this.#isBusy) return;
    this.#isBusy = true;
    this.#show();
    const failure = await this.#start(what, this.#favourites.checked ? FAVOURITE : 0).catch(asApiError);
    if (!failure) return this.dialog.close();
    setText(this.#problem, `Could not start. ${failure.message}`);
    this.#isBusy = false;
    this.#show();
  }
}
