import { asApiError } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { button, counted, el, fill } from "../widgets/dom.js";

/** @import { Feed } from "../state/feed.js" */
/** @import { Workspace } from "../state/workspace.js" */
/** @import { Query } from "../types.js" */
/** @typedef {{pictures: number, clips: number, rejects: number, thumbnails: number[], digest: string}} Preview */

const MOST_LISTED = 20;

/** Says what a client would get of History's filter, and downloads exactly that. */
export class Export {
  #workspace;
  #feed;
  #query;
  /** @type {Preview | undefined} What the artist has been told. */
  #told;
  #isWorking = false;
  #contents = el("div", { class: "sm-stack", role: "status" });
  #problem = el("p", { class: "sm-problem", role: "alert" });
  #title = el("input", { maxlength: 200, placeholder: "Selection" });
  #prompts = el("input", { type: "checkbox" });
  #download = button("Download zip", () => this.#go(), { class: "sm-button sm-primary" });

  /**
   * @param {Workspace} workspace
   * @param {Feed} feed
   * @param {Query} query
   */
  constructor(workspace, feed, query) {
    this.#workspace = workspace;
    this.#feed = feed;
    this.#query = query;
    const form = el(
      "div",
      { class: "sm-scroll sm-stack sm-export" },
      this.#contents,
      el("label", { class: "sm-stack" }, "Title of the contact sheet", this.#title),
      el("label", { class: "sm-row" }, this.#prompts, "Show prompts on the contact sheet"),
      el("p", { class: "sm-muted" }, "Notes, stars, workflows and all other metadata stay behind."),
      this.#problem,
      this.#download,
    );
    this.dialog = openDialog("Export selection", "", form);
    fill(this.#contents, el("p", {}, "Counting…"));
    this.#go();
  }

  /** The selection is looked at again first: the browser could not tell why a download was refused. */
  async #go() {
    if (this.#isWorking) return;
    const told = this.#told;
    this.#setWorking(true);
    const preview = await this.#preview().catch(asApiError);
    this.#setWorking(false);
    if (preview instanceof Error) {
      if (!told) fill(this.#contents);
      fill(this.#download, told ? "Download zip" : "Try again");
      return fill(this.#problem, preview.message);
    }
    if (told?.pictures && JSON.stringify(preview) === JSON.stringify(told)) return this.#save(preview);
    this.#told = preview;
    fill(this.#download, "Download zip");
    fill(this.#problem, told && "The selection has just changed, and is now as above. Press Download zip again.");
    fill(this.#contents, ...described(preview));
    if (!preview.pictures) this.dialog.focus();
    this.#download.hidden = !preview.pictures;
  }

  /** @param {boolean} isWorking */
  #setWorking(isWorking) {
    this.#isWorking = isWorking;
    this.#download.setAttribute("aria-disabled", String(isWorking));
  }

  /** @returns {Promise<Preview>} A picture that has just been rejected must not go out because its stars are unsaved. */
  async #preview() {
    await this.#workspace.saveFirst(this.#feed.session);
    return this.#workspace.client.get("export_preview", { ...this.#feed.address, ...this.#query });
  }

  /** @param {Preview} preview */
  #save({ digest }) {
    if (!this.dialog.open) return;
    const chosen = { digest, title: this.#title.value, prompts: Number(this.#prompts.checked) };
    const href = this.#workspace.client.address("export_selection", {
      ...this.#feed.address,
      ...this.#query,
      ...chosen,
    });
    el("a", { href, download: "selection.zip" }).click();
    this.dialog.close();
  }
}

/** @param {Preview} preview */
function described({ pictures, clips, rejects, thumbnails }) {
  const kinds = [pictures > clips && counted(pictures - clips, "picture"), clips && counted(clips, "clip")];
  const whole = `${kinds.filter(Boolean).join(" and ")}, numbered in History's order, with a contact sheet.`;
  const numbers = `${thumbnails.slice(0, MOST_LISTED).join(", ")}${thumbnails.length > MOST_LISTED ? ", …" : ""}`;
  const lacking =
    `No full-size original for ${counted(thumbnails.length, "picture")} (no. ${numbers}): it was not kept, or the ` +
    "imported file has been moved or changed. The thumbnail goes in its place, marked as a preview.";
  return [
    el("p", {}, el("strong", {}, pictures ? whole : "There is no picture to export.")),
    rejects > 0 && el("p", {}, `Left out: ${counted(rejects, "picture")} rated 1–2 or marked flawed.`),
    thumbnails.length > 0 && el("p", { class: "sm-problem" }, lacking),
  ];
}
