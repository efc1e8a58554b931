/** Dragging a picture out of the panel. */

/** @import { Client } from "../state/client.js" */
/** @import { Picture } from "../types.js" */

const OURS = "application/x-session-memory";
/** @type {Record<string, string>} */
const TYPES = { png: "image/png", jpg: "image/jpeg", webp: "image/webp", mp4: "video/mp4" };

/**
 * ComfyUI fetches a dropped address and treats it as a dropped file. The source must not be the <img> itself: the
 * browser would add the thumbnail as a file, which ComfyUI prefers.
 * @param {DragEvent} event
 * @param {Picture | undefined} picture
 * @param {Client} client
 */
export function startDrag(event, picture, client) {
  if (!picture || !event.dataTransfer) return;
  const address = new URL(client.url(picture.original ?? picture.url), location.href).href;
  const name = (picture.original && picture.original_name) || "thumbnail.jpg";
  const type = TYPES[name.slice(name.lastIndexOf(".") + 1)];
  event.dataTransfer.setData(OURS, "picture");
  event.dataTransfer.setData("text/uri-list", address);
  event.dataTransfer.setData("DownloadURL", `${type}:${name}:${address}`);
  event.dataTransfer.effectAllowed = "copy";
}

/**
 * A click that slips into a drag ends where it began. It must neither open a workflow nor put an address in a note.
 * @param {HTMLElement} root
 */
export function refuseOwnDrops(root) {
  root.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes(OURS)) return;
    event.preventDefault();
    event.stopPropagation();
  });
}
