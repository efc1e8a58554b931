/** Gives the panel's state a real clock, storage and network. */

import { Client } from "./state/client.js";
import * as storage from "./state/kept.js";
import { Workspace } from "./state/workspace.js";
import { chime } from "./widgets/sound.js";

/** @import { Environment } from "./types.js" */

/** @type {Environment["clock"]} */
const clock = {
  now: () => Date.now(),
  after(ms, act) {
    const timer = setTimeout(act, ms);
    return () => clearTimeout(timer);
  },
};

/**
 * The workspace of this page. Make one, and give it to every panel.
 * @param {(path: string) => string} url Turns a path that starts with /session_memory/ into an address.
 */
export function openWorkspace(url) {
  // Several servers may share an origin, behind sub-paths.
  const scope = new URL(url("/"), location.href).pathname.replace(/api\/$/, "");
  // Over plain HTTP from another machine there is no crypto.randomUUID.
  const author = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
  const workspace = new Workspace({ client: new Client(url), clock, storage, scope, author, chime });
  addEventListener("beforeunload", (event) => workspace.outbox.isKept || event.preventDefault());
  document.addEventListener("visibilitychange", () => {
    workspace.outbox.sendIn(0);
    workspace.poll();
  });
  return workspace;
}
