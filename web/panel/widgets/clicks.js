/** One gesture does one thing: the second click of a double click, and a held Enter, press nothing. */

/** Not every browser counts taps, as they all count clicks. */
const DOUBLE_TAP = { ms: 400, pixels: 24 };

/**
 * Shared by all roots, since the first tap may open a dialog under the finger.
 * @type {PointerEvent[]}
 */
let presses = [];

/** @param {MouseEvent} click */
export function isSecondClick(click) {
  const [first, second] = presses;
  if (click.detail !== 1 || second?.pointerType !== "touch") return click.detail > 1;
  const apart = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_TAP.ms && apart < DOUBLE_TAP.pixels;
}

/**
 * Guards every button and link but those marked `data-repeats`, such as Next, which are harmless and pressed in a row.
 * @param {HTMLElement} root
 */
export function guardClicks(root) {
  const swallow = (/** @type {Event} */ event) => {
    if (!(event.target instanceof Element) || !event.target.closest(":is(button, a):not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("pointerdown", (event) => (presses = [...presses.slice(-1), event]), true);
  root.addEventListener("click", (event) => isSecondClick(event) && swallow(event), true);
  root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
}

/**
 * After a click on a button the next key is a shortcut, not a second press. Someone who tabs to one keeps their place.
 * @param {HTMLElement} container
 * @param {() => void} refocus
 */
export function releaseButtons(container, refocus) {
  container.addEventListener("click", (event) => {
    const focused = document.activeElement;
    if (event.detail && container.contains(focused) && focused?.matches("button, a")) refocus();
  });
}
