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
 * Returns a keydown listener.
 * @param {Shortcut[]} shortcuts
 * @returns {(event: KeyboardEvent) => void}
 */
export function listener(shortcuts) {
  return (event) => {
    const key = keyOf(event);
    const shortcut = shortcuts.find(({ keys }) => keys.includes(key));
    const presses =
      ["Enter", " "].includes(key) && /** @type {Element} */ (event.target).matches("button, a, summary, video");
    if (!shortcut || presses || event.isComposing || (isField(event.target) && key !== "Ctrl+Enter")) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) shortcut.act(key);
  };
}

/** @param {KeyboardEvent} event */
function keyOf(event) {
  return `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${bareKey(event)}`;
}

/**
 * Digits go by their place, since a French keyboard has other signs there. So do letters that are not Latin.
 * @param {KeyboardEvent} event
 */
function bareKey({ key, code, shiftKey }) {
  if (code.startsWith("Digit") && key !== "?") return `${shiftKey ? "Shift+" : ""}${code.at(-1)}`;
  if (code.startsWith("Key") && /^\P{ASCII}+$/u.test(key)) return code.slice(3).toLowerCase();
  return key.length === 1 ? key.toLowerCase() : key;
}

/** @param {Shortcut[]} shortcuts */
export function shortcutList(shortcuts) {
  const rows = shortcuts.flatMap(({ keys, shown, does }) => [
    el("dt", {}, el("kbd", {}, shown ?? keys[0].replace(/^\w$/, (letter) => letter.toUpperCase()))),
    el("dd", {}, does),
  ]);
  return el("dl", { class: "sm-keys" }, ...rows);
}
