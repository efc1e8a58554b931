import { asApiError } from "/session_memory/web/panel/state/client.js";
import { setText } from "/session_memory/web/panel/widgets/dom.js";
import { Panel } from "/session_memory/web/panel/panel.js";
import { openWorkspace } from "/session_memory/web/panel/browser.js";

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

const workspace = openWorkspace((path) => path);
const panel = new Panel(byId("panel"), workspace, {
  choose,
  renamed: (from, to) => panel.renamed(from, to),
  linkToPage: true,
});

/** @param {string} session */
function choose(session) {
  panel.session = session;
  showText();
}

async function showText() {
  const answer = await workspace.client.get("demo_text", { session: panel.session }).catch(asApiError);
  setText(byId("text"), answer.text ?? answer.message);
}

byId("next").addEventListener("click", async () => {
  await workspace.outbox.flush(panel.session);
  await workspace.client.post("demo_run", { session: panel.session }).catch(asApiError);
  panel.showLatest();
  showText();
});
setInterval(showText, 700);
choose("demo");
