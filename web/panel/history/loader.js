import { Answers } from "../state/answers.js";
import { asApiError } from "../state/client.js";
import { el, setText } from "../widgets/dom.js";

const RETRY_MS = 2000;

/** Fetches what a view shows. A failure is shown, and tried again for as long as it is on the page. */
export class Loader {
  #again;
  #answers = new Answers();
  #retry = 0;
  problem = el("p", { class: "sm-problem", role: "alert" });

  /** @param {() => unknown} again */
  constructor(again) {
    this.#again = again;
  }

  /**
   * @template T
   * @param {Promise<T>} request
   * @param {unknown} [question] What was asked. An answer to an earlier question is dropped.
   * @returns {Promise<T | undefined>}
   */
  async load(request, question) {
    const answer = await this.#answers.fresh(request.catch(asApiError), question);
    if (!answer) return undefined;
    clearTimeout(this.#retry);
    setText(this.problem, answer instanceof Error ? answer.message : "");
    if (!(answer instanceof Error)) return answer;
    this.#retry = setTimeout(() => this.problem.isConnected && this.#again(), RETRY_MS);
    return undefined;
  }
}
