import { Workspace } from "./state/workspace.js";

/**
 * The workspace of this page. Make one, and give it to every panel.
 * @param {(path: string) => string} url Turns a path that starts with /session_memory/ into an address.
 */
export function openWorkspace(url) {
  return new Workspace(url);
}
