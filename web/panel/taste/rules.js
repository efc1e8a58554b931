import { folded } from "../state/client.js";
import { keep, kept } from "../state/kept.js";
import { button, el, fill, iconButton } from "../widgets/dom.js";

/** The standing rules, and one field for adding or rewording them. What is typed there is kept until it is saved. */
export class Rules {
  #session = "";
  /** The rule that is being reworded, if any. */
  #old = "";
  #drawn = "";
  #saving = false;
  #change;
  #share;
  #list = el("ul", { class: "sm-list" });
  #field = el("input", {
    class: "sm-grow",
    placeholder: "For example: no text or logos",
    "aria-label": "Standing rule",
    oninput: () => this.#edit(this.#old, this.#field.value),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") this.#save();
      if (event.key === "Escape" && this.#old) {
        // Or it would close the dialog that the panel may be in.
        event.preventDefault();
        this.#edit("", "");
      }
    },
  });
  #submit = button("Add rule", () => this.#save());
  #cancel = button("Cancel", () => this.#edit("", ""), { hidden: true });
  element = el(
    "div",
    { class: "sm-stack" },
    el("h2", {}, "Standing rules"),
    this.#list,
    el("div", { class: "sm-row" }, this.#field, this.#submit, this.#cancel),
  );

  /**
   * @param {(old: string, text: string, everywhere?: boolean) => Promise<boolean>} change
   * @param {(rule: string, everywhere: boolean) => Promise<boolean>} share
   */
  constructor(change, share) {
    this.#share = share;
    this.#change = change;
  }

  /**
   * @param {string} session
   * @param {string[]} rules
   * @param {string[]} everywhere
   */
  show(session, rules, everywhere) {
    if (session !== this.#session) {
      this.#session = session;
      const [old, text] = kept(`rule.${folded(session)}`) ?? ["", ""];
      this.#edit(old, text);
    }
    const drawn = JSON.stringify([rules, everywhere]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    fill(this.#list, ...rules.map((rule) => this.#row(rule, everywhere.includes(rule))));
  }

  /**
   * @param {string} rule
   * @param {boolean} everywhere
   */
  #row(rule, everywhere) {
    const box = el("input", {
      type: "checkbox",
      checked: everywhere,
      "aria-label": `Everywhere: ${rule}`,
      onchange: async () => {
        const { checked } = box;
        if (!(await this.#share(rule, checked))) box.checked = !checked;
      },
    });
    const title = "Sessions that start from this one get this rule too";
    const reword = () => {
      this.#edit(rule, rule);
      this.#field.focus();
    };
    return el(
      "li",
      { class: "sm-row" },
      el("span", { class: "sm-grow" }, rule),
      el("label", { class: "sm-row sm-muted sm-everywhere", title }, box, "everywhere"),
      iconButton("edit", `Edit rule: ${rule}`, reword),
      iconButton("trash", `Remove rule: ${rule}`, () => this.#remove(rule, box.checked)),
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
    this.#cancel.hidden = !old;
    keep(`rule.${folded(this.#session)}`, text ? [old, text] : undefined);
  }

  /**
   * @param {string} rule
   * @param {boolean} everywhere
   */
  async #remove(rule, everywhere) {
    if ((await this.#change(rule, "", everywhere)) && this.#old === rule) this.#edit("", "");
  }

  async #save() {
    const text = this.#field.value;
    if (this.#saving || !(this.#old || text.trim())) return;
    this.#saving = true;
    const saved = await this.#change(this.#old, text.trim());
    this.#saving = false;
    if (saved && this.#field.value === text) this.#edit("", "");
  }
}
