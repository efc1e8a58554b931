import { button, el, setText } from "../widgets/dom.js";
import { startDrag } from "./dragging.js";
import { noun, showMedia } from "./media.js";
import { moreButton } from "./more.js";
import { Verdict } from "./stars.js";

/** @import { Client } from "../state/client.js" */
/** @import { Item } from "../state/runs.js" */
/** @import { Reviewer } from "../state/reviewer.js" */
/** @import { Picture } from "../types.js" */

/** Half of a square megapixel, which the JPEG decoder gives for next to nothing. */
const PREVIEW_PIXELS = 500;

/** One picture on a card. Where the prompt has several, each has its own stars. */
export class Tile {
  #client;
  #verdict;
  /** @type {Picture | undefined} */
  #picture;
  #media = el("span");
  #badge = el("span", { class: "sm-badge", "aria-hidden": "true" });

  /**
   * @param {Client} client
   * @param {Reviewer} reviewer
   * @param {() => void} onOpen
   * @param {() => void} onMore
   */
  constructor(client, reviewer, onOpen, onMore) {
    this.more = moreButton(onMore, "sm-badge");
    this.#client = client;
    this.#verdict = new Verdict(reviewer);
    const ondragstart = (/** @type {DragEvent} */ event) => startDrag(event, this.#picture, client);
    const thumbnail = button(this.#media, onOpen, { class: "sm-thumbnail" });
    thumbnail.append(this.#badge);
    // Firefox does not drag a button, but does drag what is in one.
    this.#media.draggable = true;
    const offers = el("div", { class: "sm-offers" }, this.more);
    this.element = el("div", { class: "sm-picture", ondragstart }, thumbnail, this.#verdict.element, offers);
  }

  /**
   * @param {Item} item
   * @param {Picture} picture
   * @param {boolean} selected
   */
  show(item, picture, selected) {
    const { pictures, best_image, number } = item.prompt;
    const best = picture.number === best_image;
    const name = `${noun(picture)} ${pictures.indexOf(picture) + 1}`;
    this.#picture = picture;
    showMedia(this.#media, {
      still: this.#client.url(`${picture.url}&size=${PREVIEW_PIXELS}`),
      clip: picture.video && picture.original && this.#client.url(picture.original),
      alt: `Prompt ${number}, ${name}${best ? ", marked best" : ""}${picture.flawed ? ", flawed" : ""}`,
    });
    const marks = [best && "Best", picture.flawed && "Flawed", picture.video && "Clip"].filter(Boolean);
    setText(this.#badge, marks.join(" · "));
    this.#badge.hidden = !marks.length;
    this.element.classList.toggle("sm-flawed", picture.flawed);
    this.element.classList.toggle("sm-selected", selected && pictures.length > 1);
    this.#verdict.element.hidden = pictures.length === 1;
    if (pictures.length > 1) this.#verdict.show(item, name);
    else this.#verdict.stars.show(0, name);
  }
}
