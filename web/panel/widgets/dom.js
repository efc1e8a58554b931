/** Building elements. Text only ever goes in as text nodes. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [attributes] Those named `on...` are listeners; false and null are left out.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, unknown>} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replace an element's children. If that removes the focus, the nearest container takes it, so that the next key
 * still comes to the panel and not to the graph.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  if (!focused || focused === document.activeElement) return;
  const heir = focused.isConnected ? focused : element.closest("[tabindex], dialog");
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * Leaves a selection, and screen readers, undisturbed when nothing has changed.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const ICONS = {
  star: "M12 2.8l2.8 5.9 6.4.8-4.7 4.5 1.2 6.4-5.7-3.2-5.7 3.2 1.2-6.4L2.8 9.5l6.4-.8z",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  down: "M6 9l6 6 6-6",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM15 5V4H4v11h1",
  check: "M5 12.5l4.5 4.5L19 7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  edit: "M4 20l1-5L16 4l4 4L9 19z",
  open: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  keys: "M3 6h18v12H3zM7 10h.01M11 10h.01M15 10h.01M8 14h8",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  flawed: "M12 3a9 9 0 100 18 9 9 0 000-18zM5.7 5.7l12.6 12.6",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  pictures: "M13 5H4v15h16v-8M4 17l5-5 4 4 2-2 5 4M19 2v7M15.5 5.5h7",
  bell: "M6 17V10a6 6 0 0112 0v7l1.5 1.5h-15zM10 21h4",
  muted: "M6 17V10a6 6 0 0112 0v7l1.5 1.5h-15zM10 21h4M3 3l18 18",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return svg("svg", { class: "sm-icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return el("button", { type: "button", class: "sm-button", onclick, ...attributes }, label);
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Record<string, unknown>} [attributes]
 */
export function iconButton(name, label, onclick, attributes = {}) {
  const named = { class: "sm-button sm-quiet sm-square", "aria-label": label, title: label };
  return button(icon(name), onclick, { ...named, ...attributes });
}

/**
 * An empty or error state.
 * @param {string} title
 * @param {string} advice
 * @param {...Child} actions
 */
export function message(title, advice, ...actions) {
  return el("div", { class: "sm-message" }, el("strong", {}, title), el("p", {}, advice), ...actions);
}

/**
 * A button that copies, and shows a tick when it has.
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const control = iconButton("copy", label, async () => {
    // Over plain HTTP from another machine there is no navigator.clipboard.
    if (navigator.clipboard) await navigator.clipboard.writeText(text());
    else copyBySelection(control, text());
    control.replaceChildren(icon("check"));
    setTimeout(() => control.replaceChildren(icon("copy")), 1200);
  });
  return control;
}

/**
 * @param {HTMLElement} control
 * @param {string} text
 */
function copyBySelection(control, text) {
  const field = el("textarea", { class: "sm-unseen", readonly: true }, text);
  control.after(field);
  field.select();
  document.execCommand("copy");
  field.remove();
  control.focus();
}

/** @param {string | number} time An ISO date, or milliseconds. */
export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}
