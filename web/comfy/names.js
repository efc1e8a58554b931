import { sameSession } from "../panel/state/client.js";
import { keep, kept } from "../panel/state/kept.js";
import { everyNode, locate, setWidget, sourceWidget, trail, widgetOf } from "./graph.js";
import { CONTEXT_MANAGER, READER, SESSION_NODES } from "./kinds.js";

/** @import { Graph, GraphNode } from "../../types/graph.js" */
/** @import { Found } from "./graph.js" */

const READER_SETTINGS = [
  "token_budget",
  "direction",
  "base_prompt",
  "freeze",
  "max_runs",
  "prompts_per_run",
  "inherit_from",
];
const SEPARATOR = /([,，、;\n])/;
const TEMPLATE_NAMES = [
  "the_loop",
  "favorites",
  "story",
  "first_try",
  "pause_and_pick",
  "local_llm",
  "hosted_llm",
  "best_few",
  "story.txt",
];

/** Which session each node of the open workflow is on. */
export class Names {
  #graph;

  /** @param {() => Graph} graph */
  constructor(graph) {
    this.#graph = graph;
  }

  /** @param {Found} found */
  of(found) {
    return String(sourceWidget(found, "session_id")?.value ?? kept(`editor.${found.id}`) ?? "");
  }

  /**
   * Give a node that is being made the workflow's session, or one of its own. Loading or pasting then overwrites it.
   * @param {GraphNode} node
   */
  start(node) {
    const inUse = this.sessionNodes().map((found) => this.of(found));
    setOwnName(node, inUse.filter((name) => name.trim()).at(-1) ?? `project-${unusedEnding()}`);

    // A copy has no wires, and would fall back on what its own widget held before it was wired.
    const clone = node.clone.bind(node);
    node.clone = () => {
      const [copy, session] = [clone(), this.of(locate(this.#graph(), node))];
      if (copy && session) setOwnName(copy, session);
      return copy;
    };
  }

  /** A template that has just been opened gets names that no other copy of it has. */
  claimTemplate() {
    const graph = this.#graph();
    if (!graph.extra.session_memory_template) return;
    delete graph.extra.session_memory_template;
    const ending = unusedEnding();
    const stops = [...everyNode(graph)].flatMap(({ node, around }) =>
      trail(node, node.type === CONTEXT_MANAGER ? "file_path" : "session_id", around),
    );
    for (const { widget } of stops) {
      const name = String(widget?.value);
      if (widget && TEMPLATE_NAMES.includes(name)) setWidget(widget, name.replace(/^\w+/, `$&-${ending}`));
    }
  }

  /**
   * @param {GraphNode} node
   * @param {string} session
   */
  choose(node, session) {
    const found = locate(this.#graph(), node);
    const widget = sourceWidget(found, "session_id");
    if (widget) setWidget(widget, session);
    else this.computed(found.id, session);
    this.#graph().setDirtyCanvas(true);
  }

  /**
   * @param {string} id A node whose session id other nodes compute.
   * @param {string} session
   */
  computed(id, session) {
    keep(`editor.${id}`, session);
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  rename(from, to) {
    for (const { node, id, around } of this.sessionNodes()) {
      for (const { widget } of trail(node, "session_id", around)) {
        if (widget && sameSession(String(widget.value), from)) setWidget(widget, to);
      }
      if (sameSession(kept(`editor.${id}`) ?? "", from)) this.computed(id, to);
      for (const { widget } of trail(node, "inherit_from", around)) {
        const parents = renamedIn(String(widget?.value), from, to);
        if (widget && parents !== String(widget.value)) setWidget(widget, parents);
      }
    }
  }

  /** @param {string} session */
  readerSettings(session) {
    const reader = this.sessionNodes().find(
      (found) => found.node.type === READER && sameSession(this.of(found), session),
    );
    return reader ? Object.fromEntries(READER_SETTINGS.map((name) => [name, sourceWidget(reader, name)?.value])) : {};
  }

  sessionNodes() {
    return [...everyNode(this.#graph())].filter(({ node }) => SESSION_NODES.includes(node.type));
  }
}

/**
 * @param {string} list Names between commas. A name may itself hold commas.
 * @param {string} from
 * @param {string} to
 */
function renamedIn(list, from, to) {
  const [pieces, length] = [list.split(SEPARATOR), from.split(SEPARATOR).length];
  for (let start = 0; start < pieces.length; start += 2) {
    const name = pieces.slice(start, start + length).join("");
    if (sameSession(name, from))
      pieces.splice(
        start,
        length,
        name.replace(name.trim(), () => to),
      );
  }
  return pieces.join("");
}

/**
 * @param {GraphNode} node
 * @param {string} session
 */
function setOwnName(node, session) {
  const widget = widgetOf(node, "session_id");
  if (widget) widget.value = session;
}

/** One of a billion. No list could tell which names are taken by workflows, or other users, that have yet to run. */
function unusedEnding() {
  const letters = "0123456789abcdefghjkmnpqrstvwxyz";
  return Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => letters[byte % letters.length]).join("");
}
