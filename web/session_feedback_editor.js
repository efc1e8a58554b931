/** The only file that imports ComfyUI's front end, and the only .js here that does anything when imported. */

import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { Banner } from "./comfy/banner.js";
import { guardPanels } from "./comfy/guards.js";
import { Nodes } from "./comfy/nodes.js";
import { el } from "./panel/widgets/dom.js";
import { openWorkspace } from "./panel/browser.js";

const FOLLOW_MS = 300;

const workspace = openWorkspace((path) => api.apiURL(path));
const nodes = new Nodes(workspace, () => app.rootGraph ?? app.graph);
export const banner = new Banner(workspace, nodes.surroundings);

guardPanels();
document.head.append(el("link", { rel: "stylesheet", href: new URL("comfy/comfy.css", import.meta.url) }));

app.registerExtension({
  name: "SessionMemory",

  nodeCreated: (node) => nodes.equip(node),
  afterConfigureGraph: () => nodes.follow(),
  setup() {
    document.body.append(banner.element);
    api.addEventListener("session_memory.changed", ({ detail }) => nodes.sessionChanged(detail.session));
    api.addEventListener("session_memory.editor", ({ detail }) => nodes.editorRan(detail));
    api.addEventListener("session_memory.pauses", () => workspace.fetchPauses());
    api.addEventListener("session_memory.warning", ({ detail }) => {
      app.extensionManager.toast.add({
        severity: "warn",
        summary: "Session Memory",
        detail: detail.message,
        life: 15_000,
      });
    });
    api.addEventListener("executed", ({ detail }) => nodes.executed(detail));
    api.addEventListener("reconnected", () => workspace.fetchPauses());
    workspace.fetchPauses();
    setInterval(() => nodes.follow(), FOLLOW_MS);
  },
});
