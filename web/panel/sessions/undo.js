import { asApiError, sameSession } from "../state/client.js";

/** @import { Workspace } from "../state/workspace.js" */
/** @typedef {{kind: "session" | "context", name: string, item: string}} Reset */

/**
 * Put back, under its own name, what a node's reset moved to the trash. What has taken its place goes there in turn.
 * @param {Workspace} workspace
 * @param {Reset} reset
 * @returns {Promise<string>} What to tell the artist.
 */
export async function undoReset(workspace, { kind, name, item }) {
  // First, so that nothing else is touched if the item has left the trash.
  const restored = await workspace.restore(item);
  if (kind === "session" && !sameSession(restored.name, name)) {
    const { client, outbox } = workspace;
    try {
      await client.post("delete_session", { session: name });
      await client.post("rename", { session: restored.name, to: name });
    } catch (error) {
      return `${name} is back as ${restored.name}, but could not be given its own name. ${asApiError(error).message}`;
    }
    await outbox.flush(name);
    workspace.poll();
  }
  return `${name} is as it was before the reset. Anything added to it since is in the trash.`;
}
