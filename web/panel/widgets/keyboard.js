/** Keeping keys in the panel, reading them, and listing them. */

import { guardClicks } from "./clicks.js";
import { el } from "./dom.js";

/** @typedef {{keys: string[], shown?: string, does: string, act: (key: string) => unknown}} Shortcut */

/**
 * Every root needs this. Outside the panel these events delete, paste and queue nodes.
 * @param {HTMLElement} root
 */
export function isolate(root) {
  for (const type of ["keydown", "keyup", "keypress", "copy", "cut", "paste"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
  guardClicks(root);
}

/** @param {EventTarget | null} target */
export function isField(target) {
  return target instanceof Element && target.matches("input, textarea, select");
}

/**
 * Returns a keydown listener. Actions run in order, so keys typed while a run is loading land on that run.
 * @param {Shortcut[]} shortcuts
 * @returns {(event: KeyboardEvent) => void}
 */
export function listener(shortcuts) {
  /** @type {Promise<unknown>} */
  let previous = Promise.resolve();
  return (event) => {
    const key = keyOf(event);
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    const presses = ["Enter", " "].includes(key) && /** @type {Element} */ (event.target).matches("button, a, summary");
    if (!shortcut || presses || event.isComposing || (isField(event.target) && key !== "Ctrl+Enter")) return;
    event.preventDefault();
    if (event.repeat && !key.startsWith("Arrow")) return;
    previous = previous.then(() => shortcut.act(key)).catch(reportError);
  };
}

/** @param {KeyboardEvent} event */
function keyOf(event) {
  // On a French keyboard the digits need Shift.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit || (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${key}`;
}

/** @param {Shortcut[]} shortcuts */
export function shortcutList(shortcuts) {
  const rows = shortcuts.flatMap(({ keys, shown, does }) => [
    el("dt", {}, el("kbd", {}, shown ?? keys[0].replace(/^\w$/, (letter) => letter.toUpperCase()))),
    el("dd", {}, does),
  ]);
  return el("dl", { class: "sm-keys" }, ...rows);
}
