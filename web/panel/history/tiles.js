/** History's tiles: one for each picture, above the words of its prompt. */

import { moreButton } from "../review/more.js";
import { itemsOf } from "../state/runs.js";
import { button, el, when } from "../widgets/dom.js";

/** @import { Client } from "../state/client.js" */
/** @import { Item } from "../state/runs.js" */
/** @import { Goal, Picture, Prompt, RunHeading, Stop } from "../types.js" */
/**
 * @typedef {object} Actions
 * @property {Client} client
 * @property {(goal: Goal) => void} open
 * @property {(stop: Stop) => void} enlarge
 * @property {(run: RunHeading, item: Item) => void} more
 * @property {(picture: string, name: string) => void} findSimilar
 */

const MOST_CHARACTERS = 400;

/**
 * @param {RunHeading} run
 * @param {Actions} actions
 */
export function runRow(run, actions) {
  const details = [run.imported && "Imported", run.created && when(run.created)].filter(Boolean).join(" ");
  const groups = run.prompts.map((prompt) => {
    const tiles = itemsOf([prompt]).map((item) => tile(run, item, actions, 250));
    const figure = el("figure", {}, ...tiles, caption(prompt));
    figure.style.setProperty("--sm-span", String(tiles.length));
    return figure;
  });
  return [
    el("div", { class: "sm-row" }, el("strong", {}, `Run ${run.run}`), el("span", { class: "sm-muted" }, details)),
    el("div", { class: "sm-tiles" }, ...groups),
  ];
}

/**
 * @param {Stop} stop
 * @param {(Item & {run: RunHeading}) | null} item
 * @param {Actions} actions
 */
export function gridTile(stop, item, actions) {
  if (!item) return el("p", { class: "sm-muted sm-deleted" }, "Deleted");
  const guess = stop.predicted != null && el("span", { class: "sm-muted" }, `guess ${stop.predicted.toFixed(1)}★`);
  const link = button(`Run ${stop.run}`, () => actions.open(stop), { class: "sm-link", title: "Open it in Review" });
  const words = caption(item.prompt);
  words.prepend(el("div", { class: "sm-row sm-one-line" }, link, guess));
  const picture = tile(item.run, item, actions, 500, stop.picture === null ? undefined : () => actions.enlarge(stop));
  return el("figure", {}, picture, words);
}

/** @param {Prompt} prompt */
function caption({ text, notes, pictures }) {
  const [words, note] = [text.slice(0, MOST_CHARACTERS), notes.slice(0, MOST_CHARACTERS)];
  return el(
    "figcaption",
    {},
    pictures.length > 0 && el("p", { class: "sm-text", title: words }, words),
    note && el("p", { class: "sm-muted sm-one-line sm-noted", title: note }, `Note: ${note}`),
  );
}

/**
 * @param {RunHeading} run
 * @param {Item} item
 * @param {Actions} actions
 * @param {number} pixels
 * @param {() => void} [onclick] By default it opens in Review.
 */
function tile(run, item, { client, open, more, findSimilar }, pixels, onclick) {
  const { number, picture, prompt, shown } = item;
  onclick ??= () => open({ run: run.run, run_id: run.run_id, number, picture });
  if (!shown) return textTile(`Run ${run.run}, prompt ${number}`, prompt, onclick);
  const name = `Run ${run.run}, prompt ${number}, image ${shown.number + 1}`;
  const similar = button("Similar", () => findSimilar(`${run.run}-${number}-${picture}`, name), {
    class: "sm-badge",
    "aria-label": "Similar pictures",
  });
  return el(
    "div",
    { class: "sm-cell" },
    pictureTile(name, prompt, shown, client.url(`${shown.url}&size=${pixels}`), onclick),
    el(
      "div",
      { class: "sm-offers" },
      moreButton(() => more(run, item), "sm-badge"),
      similar,
    ),
  );
}

/**
 * @param {string} name
 * @param {Prompt} prompt
 * @param {Picture} picture
 * @param {string} src
 * @param {() => void} onclick
 */
function pictureTile(name, prompt, { number, rating, flawed, video }, src, onclick) {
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
