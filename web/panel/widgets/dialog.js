import { isSecondClick } from "./clicks.js";
import { el, iconButton } from "./dom.js";
import { isolate } from "./keyboard.js";

/** @import { Child } from "./dom.js" */

/**
 * Open a modal dialog. It hangs from the body, out of reach of the canvas's zoom, and is removed when closed.
 * @param {string} title
 * @param {string} className
 * @param {...Child} content
 */
export function openDialog(title, className, ...content) {
  const opener = document.activeElement;
  const home = opener?.closest(".sm-root");
  const close = iconButton("close", "Close", () => dialog.close());
  const dialog = el(
    "dialog",
    { class: `sm-root sm-dialog ${className}`, "aria-label": title, tabindex: -1 },
    el("div", { class: "sm-row sm-dialog-title" }, el("h2", { class: "sm-grow" }, title), close),
    ...content,
  );
  isolate(dialog);
  dialog.addEventListener("mousedown", (event) => {
    const { clientX: x, clientY: y, target } = event;
    if (isSecondClick(event)) return;
    const box = dialog.getBoundingClientRect();
    if (target === dialog && (x < box.left || x > box.right || y < box.top || y > box.bottom)) dialog.close();
  });
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (!opener?.isConnected && home instanceof HTMLElement) home.focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  dialog.focus();
  return dialog;
}
