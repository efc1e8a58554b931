import { Answers } from "../state/answers.js";
import { asApiError } from "../state/client.js";
import { button, counted, el, fill, icon, setText } from "../widgets/dom.js";

/** @import { ApiError, Client } from "../state/client.js" */

/** Finding a folder under ComfyUI's output. */
export class Folders {
  /** @type {string | null} The one on show. */
  folder = null;
  #client;
  #changed;
  #answers = new Answers();
  #path = el("div", { class: "sm-row sm-wrap sm-path", role: "group", "aria-label": "This folder" });
  #list = el("ul", { class: "sm-list sm-session-list", "aria-label": "Folders in it" });
  #holds = el("p", { class: "sm-muted", role: "status" }, "Looking at ComfyUI's output folder…");
  #problem = el("p", { role: "alert" });
  element = el("div", { class: "sm-stack", tabindex: -1 }, this.#path, this.#list, this.#holds, this.#problem);

  /**
   * @param {Client} client
   * @param {() => void} changed
   */
  constructor(client, changed) {
    this.#client = client;
    this.#changed = changed;
  }

  /** @param {string[]} parts */
  async open(parts) {
    const folder = parts.join("/");
    /** @type {{folders: string[], pictures: number} | ApiError | undefined} */
    const answer = await this.#answers.fresh(this.#client.get("folders", { folder }).catch(asApiError), folder);
    if (!answer) return;
    if (answer instanceof Error) return this.#fail(answer, parts);
    this.folder = folder;
    const crumb = (/** @type {string} */ name, /** @type {number} */ depth) =>
      button(el("span", { class: "sm-one-line" }, name), () => this.open(parts.slice(0, depth)), {
        "aria-current": depth === parts.length && "true",
      });
    const inner = (/** @type {string} */ name) => {
      const label = el("span", { class: "sm-grow sm-one-line" }, name);
      const control = button(label, () => this.open([...parts, name]), { class: "sm-button sm-quiet sm-choice" });
      control.append(icon("right"));
      return el("li", {}, control);
    };
    fill(this.#path, ...["output", ...parts].map(crumb));
    fill(this.#list, ...answer.folders.map(inner));
    const below = answer.folders.length ? `, and those in its ${counted(answer.folders.length, "folder")}` : "";
    setText(this.#holds, `${counted(answer.pictures, "picture")}${below}. The files stay where they are.`);
    fill(this.#problem);
    this.#changed();
  }

  /**
   * @param {ApiError} error
   * @param {string[]} parts
   */
  #fail(error, parts) {
    if (this.folder === null) fill(this.#holds);
    const hasNoOutput = error.code === "not_found" && !parts.length;
    this.#problem.className = hasNoOutput ? "sm-muted" : "sm-problem";
    fill(this.#problem, `${error.message} `, error.mayPass && button("Try again", () => this.open(parts)));
  }
}
