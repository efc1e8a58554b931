/** Two events that ComfyUI takes before they can reach the panel. */

/** @param {Event} event */
function panelOf(event) {
  return event.target instanceof Element ? event.target.closest(".sm-root") : null;
}

/** @param {KeyboardEvent} event */
function hideUndo(event) {
  const undoes = (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key);
  if (undoes && panelOf(event)) Object.defineProperties(event, { key: { value: "" }, code: { value: "" } });
}

export function guardPanels() {
  // ComfyUI hears Ctrl+Z on the window before anything can stop it, but only reads the key a frame later.
  addEventListener("keydown", hideUndo, true);

  // The wheel zooms the canvas unless there is something here for it to scroll.
  addEventListener(
    "wheel",
    (event) => {
      const scroller = panelOf(event) && /** @type {Element} */ (event.target).closest(".sm-scroll");
      if (scroller && scroller.scrollHeight > scroller.clientHeight && !event.ctrlKey) event.stopPropagation();
    },
    { capture: true, passive: true },
  );
}
