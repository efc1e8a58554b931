import { Loader } from "../history/loader.js";
import { size } from "../history/space.js";
import { asApiError } from "../state/client.js";
import { keep, kept } from "../state/kept.js";
import { button, el, setText } from "../widgets/dom.js";

/** @import { Client } from "../state/client.js" */
/** @import { Model } from "./types.js" */

const POLL_MS = 2000;
const ANSWERED = "encoder_offer_answered";

/** The download of the encoder, which lets taste be learned from pictures: its offer, progress and catching up. */
export class Encoder {
  #client;
  #progressed;
  #isOffer;
  #startedHere = false;
  #last = "";
  #poll = 0;
  #loader = new Loader(() => this.#refresh());
  #text = el("span", { class: "sm-grow", role: "status" });
  #progress = el("progress", { "aria-label": "Download of the encoder" });
  #download = button("", () => this.#start(), { class: "sm-button sm-primary" });
  #decline = button("Not now", () => this.#putAway(), { title: "It stays available in the Taste tab" });
  #byHand = el("p", { class: "sm-muted" });
  #box = el(
    "div",
    { class: "sm-stack sm-encoder", hidden: true },
    el("div", { class: "sm-row sm-wrap" }, this.#text, this.#progress, this.#download, this.#decline),
    this.#byHand,
    this.#loader.problem,
  );
  element = el("div", {}, this.#box);

  /**
   * @param {Client} client
   * @param {{isOffer?: boolean, progressed?: () => void}} options An offer is shown only until it has been answered.
   * `progressed` is called when more has been looked at.
   */
  constructor(client, { isOffer = false, progressed = () => {} }) {
    this.#client = client;
    this.#isOffer = isOffer;
    this.#progressed = progressed;
    this.element.classList.toggle("sm-offer", isOffer);
    // The server has to look at every session, so it is asked only when this comes into view or is at work.
    new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && this.#refresh()).observe(this.element);
  }

  get #isPutAway() {
    return this.#isOffer && !this.#startedHere && Boolean(kept(ANSWERED));
  }

  #putAway() {
    keep(ANSWERED, true);
    this.#startedHere = false;
    // The focus would fall to the page, and the next key act on the graph.
    /** @type {HTMLElement | null} */ (this.element.closest("[tabindex]"))?.focus({ preventScroll: true });
    // The node and the sidebar may each be showing it.
    for (const offer of document.querySelectorAll(".sm-offer .sm-encoder")) offer.toggleAttribute("hidden", true);
  }

  async #start() {
    this.#putAway();
    this.#startedHere = true;
    this.#box.hidden = false;
    const error = await this.#client.post("model", {}).catch(asApiError);
    if (error instanceof Error) setText(this.#loader.problem, error.message);
    else await this.#refresh();
  }

  async #refresh() {
    /** @type {Model | undefined} */
    const model = this.#isPutAway ? undefined : await this.#loader.load(this.#client.get("model"));
    if (this.#isPutAway) this.#box.hidden = true;
    else if (model) this.#show(model);
  }

  /** @param {Model} model */
  #show(model) {
    const { state, waiting, bytes, fetched, folder } = model;
    const isWanted = state === "absent" || state === "failed";
    const isAtWork = state === "downloading" || waiting > 0;
    this.#box.hidden = !model.can_run || !(isWanted || (isAtWork && (this.#startedHere || !this.#isOffer)));
    setText(this.#text, inWords(model));
    Object.assign(this.#progress, { hidden: state !== "downloading", max: bytes, value: fetched });
    const again = fetched < bytes ? `Resume (${size(bytes - fetched)} to go)` : "Try again";
    setText(this.#download, fetched ? again : `Download (${size(bytes)})`);
    this.#download.hidden = !isWanted;
    this.#decline.hidden = !isWanted || !this.#isOffer;
    const byHand = `Or put a copy of google/siglip2-base-patch16-224 in ${folder} yourself.`;
    setText(this.#byHand, isWanted && !this.#isOffer ? byHand : "");

    if (this.#last && this.#last !== `${state} ${waiting}`) this.#progressed();
    this.#last = `${state} ${waiting}`;
    clearTimeout(this.#poll);
    if (isAtWork && !this.#box.hidden)
      this.#poll = setTimeout(() => this.element.offsetWidth && this.#refresh(), POLL_MS);
  }
}

/** @param {Model} model */
function inWords({ state, waiting, bytes, fetched, error }) {
  if (state === "failed") return error;
  if (state === "downloading") return `Downloading the encoder: ${size(fetched)} of ${size(bytes)}`;
  if (state === "ready") return `Looking at your pictures and prompts: ${waiting.toLocaleString()} still to look at`;
  return "Learn your taste from the pictures too? It runs on this computer.";
}
