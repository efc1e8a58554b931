/** The panel as a full page. Not .js, because ComfyUI imports every .js under web/ into its own page. */

import { asApiError } from "../panel/state/client.js";
import { Panel } from "../panel/panel.js";
import { openWorkspace } from "../panel/browser.js";

const workspace = openWorkspace((path) => new URL(`..${path}`, location.href).href);
const root = /** @type {HTMLElement} */ (document.getElementById("panel"));
const panel = new Panel(root, workspace, {
  choose,
  renamed(from, to) {
    panel.renamed(from, to);
    choose(to);
  },
});

/** @param {string} session */
function choose(session) {
  panel.session = session;
  document.title = `${session} · Session Memory`;
  history.replaceState(null, "", `?${new URLSearchParams({ session })}`);
}

const asked = new URLSearchParams(location.search).get("session");
const first = asked || (await workspace.client.get("sessions").catch(asApiError)).sessions?.[0]?.session;
if (first) choose(first);
if (window === top) root.focus();
workspace.fetchPauses();
