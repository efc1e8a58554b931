import { el, fill } from "../widgets/dom.js";

/** @import { Picture } from "../types.js" */

/**
 * Show a picture, or play a clip, in a holder. What is there already is left alone, so that a clip does not start again.
 * @param {HTMLElement} holder
 * @param {{still: string, clip?: string | false | null, alt: string, controls?: boolean}} media
 */
export function showMedia(holder, { still, clip, alt, controls = false }) {
  const src = clip || still;
  if (holder.firstElementChild?.getAttribute("src") !== src) {
    const autoplay = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const video = clip && el("video", { src, poster: still, loop: true, playsinline: true, autoplay, controls });
    if (video) video.muted = true;
    fill(holder, video || el("img", { loading: "lazy", decoding: "async", draggable: "false", src }));
  }
  holder.firstElementChild?.setAttribute(clip ? "aria-label" : "alt", alt);
}

/** @type {WeakMap<Element, number>} */
const timesFoundBroken = new WeakMap();

/**
 * Ask again for whatever failed to load, as while the server was away. Ever more rarely: a file may be damaged.
 * @param {HTMLElement} root
 */
export function reloadBroken(root) {
  const images = [...root.querySelectorAll("img")].filter((one) => one.complete && one.currentSrc && !one.naturalWidth);
  for (const broken of [...images, ...[...root.querySelectorAll("video")].filter((one) => one.error)]) {
    const times = (timesFoundBroken.get(broken) ?? 0) + 1;
    timesFoundBroken.set(broken, times);
    if (Number.isInteger(Math.log2(times))) broken.setAttribute("src", broken.getAttribute("src") ?? "");
  }
}

/** @param {Picture} picture */
export function noun(picture) {
  return picture.video ? "clip" : "image";
}
