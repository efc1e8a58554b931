import { Loader } from "../history/loader.js";
import { copyButton, counted, el, setText } from "../widgets/dom.js";

/** @import { Cursor } from "../state/cursor.js" */

/** @type {Record<string, string>} */
const ITEMS = {
  rules: "standing rule",
  replicate: "liked trait",
  avoid: "disliked trait",
  notes: "note",
  best: "liked prompt",
  worst: "disliked prompt",
  looks: "liked look",
  tried: "earlier subject",
  focus: "focus",
};

const RECHECK_MS = 5000;
const DEFAULTS_SHOWN =
  "Shown with default settings and no base_prompt: the Reader's own are not known here until it runs again.";

/** What the LLM will read: the Reader's exact text. */
export class Briefing {
  #cursor;
  #settings;
  #session = "";
  #recheck = 0;
  #loader = new Loader(() => this.refresh());
  #output = el(
    "select",
    { "aria-label": "Reader output", onchange: () => this.refresh() },
    ...["system_prompt", "session_feedback", "session_memory"].map((name) => el("option", {}, name)),
  );
  #meter = el("meter", { class: "sm-grow", "aria-label": "Share of the token budget" });
  #size = el("span", { class: "sm-muted" });
  #remark = el("p", { class: "sm-muted" });
  #text = el("pre", { class: "sm-reading" });
  element = el(
    "div",
    { class: "sm-view" },
    el(
      "div",
      { class: "sm-row sm-wrap sm-navigator" },
      this.#output,
      this.#meter,
      this.#size,
      copyButton("Copy this text", () => this.#text.textContent ?? ""),
    ),
    el(
      "div",
      { class: "sm-scroll sm-stack", tabindex: 0, role: "group", "aria-label": "What the LLM will read" },
      el("h2", {}, "What the LLM will read"),
      this.#loader.problem,
      this.#remark,
      this.#text,
    ),
  );

  /**
   * @param {Cursor} cursor
   * @param {() => Record<string, unknown>} settings
   */
  constructor(cursor, settings) {
    this.#cursor = cursor;
    this.#settings = settings;
  }

  async refresh() {
    const { session, workspace } = this.#cursor;
    if (session !== this.#session) for (const part of [this.#size, this.#remark, this.#text]) setText(part, "");
    this.#session = session;
    const body = { ...this.#settings(), session, output: this.#output.value };
    const answer = await this.#loader.load(workspace.client.post("briefing", body), body);
    if (!answer) return;
    // A Reader can run, and so make its settings known, without changing the session.
    clearTimeout(this.#recheck);
    if (!answer.settings_known)
      this.#recheck = setTimeout(() => this.element.isConnected && this.refresh(), RECHECK_MS);
    const budgeted = "tokens" in answer;
    Object.assign(this.#meter, { hidden: !budgeted, max: answer.token_budget, value: answer.tokens ?? 0 });
    const tokens = budgeted && `${answer.tokens} of ${counted(answer.token_budget, "token")}`;
    setText(this.#size, tokens || counted(answer.characters, "character"));
    setText(this.#text, answer.text);
    const leftOut = Object.entries(answer.left_out ?? {}).map(([name, count]) => counted(count, ITEMS[name]));
    const remarks = [
      !answer.settings_known && DEFAULTS_SHOWN,
      !answer.text && "Nothing yet. Run the workflow and rate what it makes.",
      answer.frozen && "The Reader is frozen: switch freeze off for new ratings to count.",
      answer.characters > answer.text.length && "Only the end is shown.",
      leftOut.length && `Left out, as repeats or for lack of room: ${leftOut.join(", ")}.`,
    ];
    setText(this.#remark, remarks.filter(Boolean).join(" "));
  }
}
