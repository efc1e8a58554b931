/** A run as History shows it: a tile for each picture, above the words of its prompt. */

import { el, when } from "../widgets/dom.js";

/** @import { Client } from "../state/client.js" */
/** @import { Goal, Picture, Prompt, RunHeading } from "../types.js" */

const COLUMNS = 4;
const MOST_CHARACTERS = 400;

/**
 * @param {RunHeading} run
 * @param {Client} client
 * @param {(goal: Goal) => void} open
 */
export function runRow({ run, run_id, created, prompts }, client, open) {
  const groups = prompts.map((prompt) => {
    const name = `Run ${run}, prompt ${prompt.number}`;
    const opener = (/** @type {number | null} */ picture) => () =>
      open({ run, run_id, number: prompt.number, picture });
    const tiles = prompt.pictures.map((picture) => pictureTile(name, prompt, picture, client, opener(picture.number)));
    return group(prompt, tiles.length ? tiles : [textTile(name, prompt, opener(null))]);
  });
  const time = created && el("span", { class: "sm-muted" }, when(created));
  return el(
    "div",
    { class: "sm-run" },
    el("div", { class: "sm-row" }, el("strong", {}, `Run ${run}`), time),
    el("div", { class: "sm-tiles" }, ...groups),
  );
}

/**
 * @param {Prompt} prompt
 * @param {HTMLElement[]} tiles
 */
function group({ text, notes, pictures }, tiles) {
  const [words, note] = [text.slice(0, MOST_CHARACTERS), notes.slice(0, MOST_CHARACTERS)];
  const caption = el(
    "figcaption",
    {},
    pictures.length > 0 && el("p", { class: "sm-text", title: words }, words),
    note && el("p", { class: "sm-muted sm-one-line", title: note }, `Note: ${note}`),
  );
  const figure = el("figure", {}, ...tiles, caption);
  figure.style.gridColumn = `span ${Math.min(tiles.length, COLUMNS)}`;
  return figure;
}

/**
 * @param {string} name
 * @param {Prompt} prompt
 * @param {Picture} picture
 * @param {Client} client
 * @param {() => void} onclick
 */
function pictureTile(name, prompt, { number, url, rating, flawed, video }, client, onclick) {
  const src = client.url(`${url}&size=250`);
  const verdict = [flawed ? "Flawed" : rating && `${rating}★`, number === prompt.best_image && "best"].filter(Boolean);
  return el(
    "button",
    { class: `sm-thumbnail ${flawed ? "sm-rejected" : ""}`, onclick },
    el("img", { loading: "lazy", decoding: "async", draggable: "false", src, alt: "" }),
    el("span", { class: "sm-unseen" }, `${name}, image ${number + 1}`),
    video && el("span", { class: "sm-badge sm-clip-mark" }, "▶ Clip"),
    verdict.length > 0 && el("span", { class: "sm-badge" }, verdict.join(" · ")),
  );
}

/**
 * @param {string} name
 * @param {Prompt} prompt
 * @param {() => void} onclick
 */
function textTile(name, { text, rating }, onclick) {
  const words = text.slice(0, MOST_CHARACTERS);
  return el(
    "button",
    { class: "sm-thumbnail", title: words, onclick },
    el("span", { class: "sm-unseen" }, `${name}:`),
    el("span", { class: "sm-text" }, words),
    rating > 0 && el("span", { class: "sm-badge" }, `${rating}★`),
  );
}
