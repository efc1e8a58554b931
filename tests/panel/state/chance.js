import { SLOWEST_ANSWER_MS } from "./artist.js";

export function seeded(seed) {
  let state = seed * 7919;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** A fate for a world's requests. */
export function weather({ below, pick }) {
  const slow = () => ({ there: below(4000), back: below(SLOWEST_ANSWER_MS) });
  const fine = () => ({ there: 5, back: 5 });
  const lossy = () => ({ ...slow(), ...pick([{}, {}, { back: Infinity }, { there: Infinity }, { refused: true }]) });
  const hung = () => ({ there: 60_000 + below(40_000), back: 5 });
  return pick([fine, fine, fine, slow, slow, lossy, hung, () => ({ refused: true })]);
}
