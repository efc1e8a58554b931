import { Loader } from "../history/loader.js";
import { asApiError } from "../state/client.js";
import { el } from "../widgets/dom.js";
import { Notice } from "../widgets/notice.js";
import { Encoder } from "./encoder.js";
import { Findings } from "./findings.js";
import { Parents } from "./parents.js";
import { Rules } from "./rules.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Place } from "../types.js" */
/** @import { Learned } from "./types.js" */

/** What has been learned, with its evidence, and the artist's own rules. */
export class Taste {
  #cursor;
  #findings;
  #session = "";
  #loader = new Loader(() => this.refresh());
  #notice = new Notice();
  #rules = new Rules(
    (old, text, everywhere) => this.#changeRule(old, text, everywhere),
    (rule, everywhere) => this.#change("rule", { old: rule, new: rule, everywhere }),
  );
  #parents = new Parents((from, inherit) => this.#change("inherit", { from, inherit }));

  /**
   * @param {Cursor} cursor
   * @param {(place: Place) => void} open
   */
  constructor(cursor, open) {
    this.#cursor = cursor;
    const { client } = cursor.workspace;
    this.#findings = new Findings(client, open, (phrase, dismissed) => this.#dismiss(phrase, dismissed));
    const encoder = new Encoder(client, { progressed: () => this.refresh() });
    const parts = [this.#loader.problem, encoder.element, this.#findings.element, this.#rules.element];
    parts.push(this.#parents.element);
    const scroll = el("div", { class: "sm-scroll sm-stack", tabindex: -1 }, ...parts);
    this.element = el("div", { class: "sm-view sm-taste" }, scroll, this.#notice.element);
  }

  async refresh() {
    const { session, workspace } = this.#cursor;
    if (session !== this.#session) {
      this.#session = session;
      this.#notice.clear();
      this.#findings.clear();
      this.#rules.show(session, [], []);
      this.#parents.show(session, [], []);
    }
    const asked = Promise.all([workspace.client.get("taste", { session }), workspace.client.get("sessions")]);
    /** @type {[Learned, {sessions: {session: string}[]}] | undefined} */
    const answers = await this.#loader.load(asked, session);
    if (!answers) return;
    const [learned, { sessions }] = answers;
    this.#findings.show(learned);
    this.#rules.show(session, learned.rules, learned.everywhere);
    this.#parents.show(
      session,
      learned.inherit_from,
      sessions.map((one) => one.session),
    );
  }

  /**
   * @param {string} phrase
   * @param {boolean} dismissed
   */
  #dismiss(phrase, dismissed) {
    const done = `${dismissed ? "Dismissed" : "Brought back"}: ${phrase}`;
    return this.#change("dismiss", { phrase, dismissed }, { done, body: { phrase, dismissed: !dismissed } });
  }

  /**
   * @param {string} old Empty to add a rule.
   * @param {string} text Empty to remove one.
   * @param {boolean} [everywhere] Of the rule that is removed.
   */
  #changeRule(old, text, everywhere) {
    const undo = text ? undefined : { done: `Rule removed: ${old}`, body: { new: old, everywhere } };
    return this.#change("rule", { old, new: text }, undo);
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {{done: string, body: object}} [undo] What to say, and what to post for Undo.
   */
  async #change(route, body, undo) {
    const session = this.#session;
    const post = async (/** @type {object} */ fields) => {
      await this.#cursor.workspace.client.post(route, { session, ...fields });
      this.refresh();
    };
    const error = await post(body).catch(asApiError);
    if (error) this.#notice.fail(error.message);
    else if (undo) this.#notice.say(undo.done, () => post(undo.body));
    else this.#notice.clear();
    return !error;
  }
}
