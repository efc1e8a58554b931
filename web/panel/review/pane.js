import { button, el, fill, icon, iconButton, setText } from "../widgets/dom.js";
import { startDrag } from "./dragging.js";
import { noun, showMedia } from "./media.js";
import { moreButton } from "./more.js";
import { recipe } from "./recipe.js";
import { Verdict } from "./stars.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Frame, Picture } from "../types.js" */
/** @typedef {(frame: Frame) => void} Action */
/** @typedef {Record<"remove" | "more" | "openWorkflow" | "dragged", Action> & {openRun?: Action}} Actions */

const NOT_KEPT = "The Editor's keep_originals decides which originals are kept.";
const NOT_FOUND = "The imported file has been moved, changed or deleted. Import it again to bring it back.";

/** One picture in the lightbox, with its stars, its recipe, and the ways to get it back. */
export class Pane {
  /** @type {Frame | undefined} */
  item;
  #client;
  #aim;
  #namesRun;
  #more;
  #verdict;
  #best;
  #workflow;
  #shownRecipe = "";
  #frame = el("div", { class: "sm-frame" });
  #name = el("strong");
  #onlyThumbnail = el("span", { class: "sm-muted" }, "Only the thumbnail is kept");
  #download = el(
    "a",
    { class: "sm-button sm-quiet sm-square", title: "Download", "aria-label": "Download" },
    icon("download"),
  );
  #text = el("p", { class: "sm-text" });
  #recipe = el("dl", { class: "sm-recipe" });

  /**
   * @param {Cursor} cursor
   * @param {Actions} actions
   */
  constructor({ workspace: { client }, aim }, actions) {
    const onItem = (/** @type {Action} */ act) => () => this.item && act(this.item);
    this.#client = client;
    this.#aim = aim;
    this.#namesRun = Boolean(actions.openRun);
    this.#verdict = new Verdict({
      rate: (item, rating) => this.item?.judge.rate(item, rating),
      toggleFlawed: (item) => this.item?.judge.toggleFlawed(item),
    });
    this.#best = button(
      "Best image",
      onItem((item) => item.judge.toggleBest(item)),
    );
    this.#more = moreButton(onItem(actions.more));
    const toRun = actions.openRun && button("Open its run", onItem(actions.openRun));
    this.#workflow = button("Open workflow", onItem(actions.openWorkflow), {
      title: "The graph that made this, with its prompt and seed pinned",
    });
    this.#frame.addEventListener("dragstart", (event) => startDrag(event, this.item?.shown, client));
    this.#frame.addEventListener("dragstart", onItem(actions.dragged));
    const remove = iconButton("trash", "Delete this image", onItem(actions.remove));
    const controls = [this.#verdict.element, this.#best, this.#more, toRun, this.#workflow, this.#download, remove];
    this.element = el(
      "div",
      { class: "sm-pane" },
      this.#frame,
      el("div", { class: "sm-row sm-wrap sm-centred" }, this.#name, ...controls),
      el(
        "div",
        { class: "sm-facts", tabindex: 0, role: "group", "aria-label": "Prompt and recipe" },
        this.#onlyThumbnail,
        this.#recipe,
        this.#text,
      ),
    );
  }

  /**
   * @param {Frame | undefined} item
   * @param {Picture | undefined} other The picture that it is compared with.
   * @param {boolean} zoomed
   */
  show(item, other, zoomed) {
    this.item = item;
    this.element.hidden = !item;
    const picture = item?.shown;
    if (!picture) return fill(this.#frame);
    const { prompt, run } = item;
    const within = `${noun(picture)} ${prompt.pictures.indexOf(picture) + 1} of ${prompt.pictures.length}`;
    const name = `${this.#namesRun ? `Run ${run.run}, prompt` : "Prompt"} ${prompt.number}, ${within}`;
    setText(this.#name, name);
    setText(this.#text, prompt.text);
    this.#showPicture(picture, name, zoomed);
    this.#verdict.show(item, name);
    this.#best.setAttribute("aria-pressed", String(prompt.best_image === picture.number));
    this.#more.setAttribute("aria-pressed", String(this.#aim.isAt(run, item)));
    this.#workflow.hidden = !picture.workflow;
    this.#onlyThumbnail.hidden = Boolean(picture.original);
    this.#onlyThumbnail.title = run.imported ? NOT_FOUND : NOT_KEPT;
    this.#download.href = this.#client.url(picture.original ? `${picture.original}&download=1` : picture.url);
    this.#download.download = (picture.original && picture.original_name) || "thumbnail.jpg";
    const known = JSON.stringify([picture.seed_text, picture.settings, other?.seed_text, other?.settings]);
    if (known !== this.#shownRecipe) fill(this.#recipe, ...recipe(picture, other));
    this.#shownRecipe = known;
  }

  /**
   * The original is large, so it is fetched only for a zoom. Until it has come, the thumbnail shows behind it.
   * @param {Picture} picture
   * @param {string} alt
   * @param {boolean} zoomed
   */
  #showPicture(picture, alt, zoomed) {
    const thumbnail = this.#client.url(picture.url);
    const original = picture.original && this.#client.url(picture.original);
    const sharp =
      original && !picture.video && (zoomed || this.#frame.firstElementChild?.getAttribute("src") === original);
    showMedia(this.#frame, {
      still: sharp ? original : thumbnail,
      clip: picture.video && original,
      alt,
      controls: true,
    });
    const image = this.#frame.querySelector("img");
    if (image && sharp && !image.complete) {
      image.style.backgroundImage = `url(${JSON.stringify(thumbnail)})`;
      image.onload = () => (image.style.backgroundImage = "");
    }
    // Once zoomed, a drag pans; on a clip it seeks.
    this.#frame.draggable = !zoomed && !picture.video;
  }
}
