import { button, el, fill, iconButton } from "../widgets/dom.js";
import { keep, kept } from "../state/kept.js";

/** The standing rules, and one field for adding or rewording them. What is typed there is kept until it is saved. */
export class Rules {
  #session = "";
  /** The rule that is being reworded, if any. */
  #old = "";
  #post;
  #list = el("ul", { class: "sm-list" });
  #field = el("input", {
    class: "sm-grow",
    placeholder: "For example: no text or logos",
    "aria-label": "Standing rule",
    oninput: () => this.#edit(this.#old, this.#field.value),
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Enter" && !event.isComposing && this.#save(),
  });
  #submit = button("Add rule", () => this.#save());
  element = el(
    "div",
    { class: "sm-stack" },
    el("h2", {}, "Standing rules"),
    this.#list,
    el("div", { class: "sm-row" }, this.#field, this.#submit),
  );

  /** @param {(route: string, body: object) => Promise<boolean>} post */
  constructor(post) {
    this.#post = post;
  }

  /**
   * @param {string} session
   * @param {string[]} rules
   */
  show(session, rules) {
    if (session !== this.#session) {
      this.#session = session;
      const [old, text] = kept(`rule.${session}`) ?? ["", ""];
      this.#edit(old, text);
    }
    fill(this.#list, ...rules.map((rule) => this.#row(rule)));
  }

  /** @param {string} rule */
  #row(rule) {
    const reword = () => {
      this.#edit(rule, rule);
      this.#field.focus();
    };
    return el(
      "li",
      { class: "sm-row" },
      el("span", { class: "sm-grow" }, rule),
      iconButton("edit", `Edit rule: ${rule}`, reword),
      iconButton("trash", `Remove rule: ${rule}`, () => this.#post("rule", { old: rule })),
    );
  }

  /**
   * @param {string} old
   * @param {string} text
   */
  #edit(old, text) {
    this.#old = old;
    if (this.#field.value !== text) this.#field.value = text;
    this.#submit.textContent = this.#old ? "Save rule" : "Add rule";
    keep(`rule.${this.#session}`, text ? [old, text] : undefined);
  }

  async #save() {
    const text = this.#field.value;
    if ((await this.#post("rule", { old: this.#old, new: text })) && this.#field.value === text) this.#edit("", "");
  }
}
