/** A run as History shows it: a tile for each picture, above the words of its prompt. */

import { button, el, when } from "../widgets/dom.js";

/** @import { Client } from "../state/client.js" */
/** @import { Goal, Picture, Prompt, RunHeading } from "../types.js" */
/**
 * @typedef {object} Actions
 * @property {Client} client
 * @property {(goal: Goal) => void} open
 * @property {(picture: string, name: string) => void} findSimilar
 */

const COLUMNS = 4;
const MOST_CHARACTERS = 400;

/**
 * @param {RunHeading} run
 * @param {Actions} actions
 */
export function runRow(run, actions) {
  const time = run.created && el("span", { class: "sm-muted" }, when(run.created));
  return el(
    "div",
    { class: "sm-run" },
    el("div", { class: "sm-row" }, el("strong", {}, `Run ${run.run}`), time),
    el("div", { class: "sm-tiles" }, ...groups(run, actions)),
  );
}

/**
 * One place in a ranking.
 * @param {RunHeading} run With one picture.
 * @param {Actions} actions
 */
export function rankedTile(run, actions) {
  const predicted = run.prompts[0].pictures[0]?.predicted;
  const guess = predicted != null && el("span", { class: "sm-muted" }, ` · guess ${predicted.toFixed(1)}★`);
  const heading = el("div", { class: "sm-one-line" }, el("strong", {}, `Run ${run.run}`), guess);
  return el("div", { class: "sm-run" }, heading, el("div", { class: "sm-tiles" }, ...groups(run, actions)));
}

/**
 * @param {RunHeading} run
 * @param {Actions} actions
 */
function groups({ run, run_id, prompts }, { client, open, findSimilar }) {
  return prompts.map((prompt) => {
    const { number } = prompt;
    const tiles = prompt.pictures.map((picture) => {
      const name = `Run ${run}, prompt ${number}, image ${picture.number + 1}`;
      const similar = button("Similar", () => findSimilar(`${run}-${number}-${picture.number}`, name), {
        class: "sm-badge sm-similar",
        "aria-label": "Similar pictures",
      });
      const opening = () => open({ run, run_id, number, picture: picture.number });
      return el("div", { class: "sm-cell" }, pictureTile(name, prompt, picture, client, opening), similar);
    });
    if (tiles.length) return group(prompt, tiles);
    return group(prompt, [textTile(`Run ${run}, prompt ${number}`, prompt, () => open({ run, run_id, number }))]);
  });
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
    el("span", { class: "sm-unseen" }, name),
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
