import { folded } from "../state/client.js";
import { el, fill, iconButton } from "../widgets/dom.js";

/** @import { Parent } from "./types.js" */

const ABOUT =
  "The LLM hears of their look and medium, and their rules marked “everywhere”. " +
  "It hears of no subjects, notes or prompts. Your ratings here take over as they come.";

/** The sessions whose taste this one starts from. */
export class Parents {
  #drawn = "";
  #change;
  #list = el("ul", { class: "sm-list" });
  #choice = el("select", { "aria-label": "Start from a session", onchange: () => this.#add() });
  element = el(
    "div",
    { class: "sm-stack sm-parents", hidden: true },
    el("h2", {}, "Starts from"),
    el("p", { class: "sm-muted" }, ABOUT),
    this.#list,
    this.#choice,
  );

  /** @param {(session: string, inherit: boolean) => Promise<boolean>} change */
  constructor(change) {
    this.#change = change;
  }

  /**
   * @param {string} session
   * @param {Parent[]} parents
   * @param {string[]} all The name of every session.
   */
  show(session, parents, all) {
    const taken = [session, ...parents.filter((one) => !one.missing).map((one) => one.session)].map(folded);
    const others = all.filter((name) => !taken.includes(folded(name))).sort((a, b) => a.localeCompare(b));
    // An open list would close if it were drawn again.
    const drawn = JSON.stringify([parents, others]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.element.hidden = !parents.length && !others.length;
    this.#choice.hidden = !others.length;
    fill(this.#list, ...parents.map((parent) => this.#row(parent)));
    const options = others.map((name) => el("option", { value: name }, name));
    fill(this.#choice, el("option", { value: "" }, "Add a session…"), ...options);
  }

  /** @param {Parent} parent */
  #row({ session, set_by, missing, rules }) {
    const remarks = [missing && "deleted, and so not used", set_by === "reader" && "set on the Reader"];
    return el(
      "li",
      { class: "sm-row" },
      el(
        "div",
        { class: "sm-grow" },
        el("strong", {}, session),
        ...remarks.map((remark) => remark && el("span", { class: "sm-muted" }, ` · ${remark}`)),
        ...rules.map((rule) => el("p", { class: "sm-muted" }, `Rule: ${rule}`)),
      ),
      set_by === "panel" && iconButton("close", `Stop starting from ${session}`, () => this.#change(session, false)),
    );
  }

  async #add() {
    if (this.#choice.value) await this.#change(this.#choice.value, true);
    this.#choice.value = "";
  }
}
