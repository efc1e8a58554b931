/** Two events that ComfyUI takes before they can reach the panel. */

export function guardPanels() {
  /** @param {Event} event */
  const panelOf = (event) => (event.target instanceof Element ? event.target.closest(".sm-root") : null);

  // Undo is read from a capturing listener on the window, and only an earlier one can stop it.
  addEventListener(
    "keydown",
    (event) => {
      const undoes = (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key);
      if (undoes && panelOf(event)) event.stopImmediatePropagation();
    },
    true,
  );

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
