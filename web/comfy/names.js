import { sameSession } from "../panel/state/client.js";
import { keep, kept } from "../panel/state/kept.js";
import { everyNode, locate, setWidget, sourceWidget } from "./graph.js";
import { READER, SESSION_NODES } from "./kinds.js";

/** @import { Graph, GraphNode } from "../../types/graph.js" */
/** @import { Found } from "./graph.js" */

const READER_SETTINGS = ["token_budget", "direction", "base_prompt", "freeze", "max_runs"];

/** Which session each node of the open workflow is on. */
export class Names {
  #graph;

  /** @param {() => Graph} graph */
  constructor(graph) {
    this.#graph = graph;
  }

  /** @param {Found} found */
  of({ node, id, around }) {
    return String(sourceWidget(node, "session_id", around)?.value ?? kept(`editor.${id}`) ?? "");
  }

  /**
   * @param {GraphNode} node
   * @param {string} session
   */
  choose(node, session) {
    const { id, around } = locate(this.#graph(), node);
    const widget = sourceWidget(node, "session_id", around);
    if (widget) setWidget(widget, session);
    else this.computed(id, session);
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
    for (const { node, around } of everyNode(this.#graph())) {
      const widget = SESSION_NODES.includes(node.type) && sourceWidget(node, "session_id", around);
      if (widget && sameSession(String(widget.value), from)) setWidget(widget, to);
    }
  }

  /** @param {string} session */
  readerSettings(session) {
    const reader = [...everyNode(this.#graph())].find(
      (found) => found.node.type === READER && sameSession(this.of(found), session),
    );
    if (!reader) return {};
    return Object.fromEntries(
      READER_SETTINGS.map((name) => [name, sourceWidget(reader.node, name, reader.around)?.value]),
    );
  }
}
