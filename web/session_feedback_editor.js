/** The only file that imports ComfyUI's front end, and the only .js here that does anything when imported. */

import { api } from "../../scripts/api.js";
import { app } from "../../scripts/app.js";
import { Command } from "./comfy/adding/command.js";
import { Banner } from "./comfy/banner.js";
import { Callouts } from "./comfy/callouts.js";
import { guardPanels } from "./comfy/guards.js";
import { Names } from "./comfy/names.js";
import { Nodes } from "./comfy/nodes.js";
import { Problems } from "./comfy/problems.js";
import { onJobSent, onRunPressed, queueWholeBatches, spendResetsOnce } from "./comfy/queue.js";
import { Renames } from "./comfy/renames.js";
import { Resets } from "./comfy/resets.js";
import { Sidebar } from "./comfy/sidebar.js";
import { openInNewTab } from "./comfy/tabs.js";
import { frameTemplate } from "./comfy/templates.js";
import { openWorkspace } from "./panel/browser.js";
import { sameSession } from "./panel/state/client.js";
import { el } from "./panel/widgets/dom.js";

/** @import { Surroundings } from "./panel/types.js" */

const FOLLOW_MS = 300;

/** The top graph, which is another object after a change of workflow tab. */
const graph = () => app.rootGraph ?? app.graph;
const workspace = openWorkspace((path) => api.apiURL(path));
const names = new Names(graph);
const renames = new Renames(app, graph, names);
const resets = new Resets(graph);
/** @type {Omit<Surroundings, "choose">} */
const surroundings = {
  renamed,
  readerSettings: (session) => names.readerSettings(session),
  openWorkflow: (graphs, name) => openInNewTab(app, graphs, name),
  linkToPage: true,
};
const nodes = new Nodes(workspace, graph, names, surroundings);
const sidebar = new Sidebar(app, workspace, names, surroundings);
const problems = new Problems(app, graph);
const panels = () => [...nodes.panels, ...sidebar.panels];
const callouts = new Callouts(app, problems, sidebar.notices, warn);
const command = new Command(app, graph, workspace.client, { say, openSidebar: (editor) => sidebar.open(editor) });
export const banner = new Banner(workspace, surroundings);

/** No event covers every way in which the graph can change. */
function follow() {
  renames.catchUp();
  resets.meet();
  nodes.follow();
  sidebar.follow();
  callouts.follow();
}

/**
 * @param {string} from
 * @param {string} to
 */
function renamed(from, to) {
  renames.apply(from, to);
  banner.withdrawReset(from);
  for (const panel of panels()) panel.renamed(from, to);
  graph().setDirtyCanvas(true);
  follow();
}

/** @param {string} session */
function sessionChanged(session) {
  for (const panel of panels()) if (sameSession(panel.session, session)) panel.reload();
}

function runPressed() {
  for (const panel of panels()) panel.expectRun();
  sidebar.runPressed();
}

/**
 * @param {"success" | "info" | "warn"} severity
 * @param {string} message
 */
function say(severity, message) {
  const life = severity === "warn" ? 15_000 : 8000;
  app.extensionManager.toast.add({ severity, summary: "Session Memory", detail: message, life });
}

/** @param {string} message */
function warn(message) {
  say("warn", message);
}

/** @type {Record<string, (detail: any) => unknown>} */
const listeners = {
  "session_memory.changed": ({ session }) => sessionChanged(session),
  // The only way to learn a session id that other nodes compute.
  "session_memory.editor": ({ node, session }) => {
    names.computed(node, session);
    follow();
  },
  "session_memory.pauses": () => workspace.fetchPauses(),
  "session_memory.problems": ({ node, problems }) => callouts.report(String(node), problems),
  "session_memory.renamed": ({ from, to }) => renamed(from, to),
  "session_memory.reset": (reset) => banner.announce(reset),
  "session_memory.warning": ({ message }) => warn(message),
  executed: (details) => nodes.executed(details),
  execution_start: ({ prompt_id: job }) => problems.started(job),
  execution_success: () => problems.ended(),
  execution_error: () => problems.ended(),
  execution_interrupted: () => problems.ended(),
  reconnected: () => workspace.fetchPauses(),
};

guardPanels();
document.head.append(el("link", { rel: "stylesheet", href: new URL("comfy/comfy.css", import.meta.url) }));

app.registerExtension({
  name: "SessionMemory",
  commands: [command.entry],
  menuCommands: [{ path: ["Edit"], commands: [command.entry.id] }],

  nodeCreated(node) {
    nodes.equip(node);
    // By then it has been given its values, if it is being pasted or loaded.
    if (node.comfyClass?.startsWith("SessionMemory_")) queueMicrotask(() => resets.meet());
  },
  afterConfigureGraph() {
    names.claimTemplate();
    frameTemplate(app);
    resets.switchAllOff();
    follow();
  },
  setup() {
    document.body.append(banner.element);
    app.canvas.canvas.after(callouts.element);
    sidebar.register();
    command.addToCanvasMenu();
    for (const [type, listen] of Object.entries(listeners)) api.addEventListener(type, ({ detail }) => listen(detail));
    queueWholeBatches(app, graph, warn);
    onRunPressed(app, runPressed);
    onJobSent(api, (answer) => problems.queued(answer));
    spendResetsOnce(app, api, graph, resets);
    workspace.fetchPauses();
    setInterval(follow, FOLLOW_MS);
  },
});
