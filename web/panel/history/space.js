import { el, setText } from "../widgets/dom.js";
import { Loader } from "./loader.js";

/** @import { Client } from "../state/client.js" */

const FRESH_MS = 60_000;

/** How much of the disk the originals take, and which of them will go. */
export class Space {
  #client;
  #askedAt = -Infinity;
  #loader = new Loader(() => this.#refresh());
  #total = el("summary", {}, "Space taken by originals");
  #rule = el("p");
  element = el("details", { class: "sm-muted sm-space" }, this.#total, this.#rule, this.#loader.problem);

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    // The server has to walk the whole store, so it is asked only when this comes into view, and not every time.
    const isDue = () => performance.now() > this.#askedAt + FRESH_MS;
    new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && isDue() && this.#refresh()).observe(this.element);
  }

  async #refresh() {
    /** @type {{bytes: number, spare_bytes: number, limit: number} | undefined} */
    const space = await this.#loader.load(this.#client.get("space"));
    if (!space) return;
    this.#askedAt = performance.now();
    setText(this.#total, `Full-size originals take ${size(space.bytes)} in all sessions`);
    setText(
      this.#rule,
      `${size(space.bytes - space.spare_bytes)} is kept for good, such as pictures rated 4–5 or marked best. ` +
        `The other ${size(space.spare_bytes)} may grow to ${size(space.limit)}; then the oldest go. ` +
        "Thumbnails, stars and notes always stay.",
    );
  }
}

/** @param {number} bytes */
export function size(bytes) {
  const [unit, each] = bytes >= 1e9 ? ["GB", 1e9] : bytes >= 1e6 ? ["MB", 1e6] : ["kB", 1e3];
  return `${(bytes / each).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${unit}`;
}
