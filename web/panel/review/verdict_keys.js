/** @import { KeyVerdict } from "../state/judge.js" */
/** @import { Shortcut } from "../widgets/keyboard.js" */

/**
 * The keys that judge, which are the same on the cards and in the lightbox.
 * @param {(verdict: KeyVerdict) => void} judge
 * @returns {Shortcut[]}
 */
export function verdictKeys(judge) {
  return [
    { keys: [..."12345"], shown: "1–5", does: "Rate, and move on", act: (key) => judge({ rating: Number(key) }) },
    { keys: ["0"], does: "Clear the rating", act: () => judge({ rating: 0 }) },
    {
      keys: [..."012345"].map((digit) => `Shift+${digit}`),
      shown: "Shift+0–5",
      does: "The same for all of the prompt's images",
      act: (key) => judge({ rating: Number(key.at(-1)), all: true }),
    },
    { keys: ["x"], does: "Mark a flawed render, and move on", act: () => judge("flawed") },
  ];
}
