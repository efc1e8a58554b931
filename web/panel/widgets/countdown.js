import { el, setText } from "./dom.js";

/**
 * The time left of a pause. It stops by itself once it is off the page.
 * @param {number | null} deadline
 */
export function countdown(deadline) {
  if (deadline === null) return null;
  const element = el("span", { role: "timer", class: "sm-countdown" });
  const show = () => {
    const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
    setText(element, `Continues in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    if (seconds && element.parentNode) setTimeout(show, 250);
  };
  show();
  setTimeout(show, 250);
  return element;
}
