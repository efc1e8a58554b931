/** Files and folders that are dropped on the panel. */

/** @import { Chosen } from "./types.js" */

const FROM_INSIDE = "application/x-session-memory-inside";

/**
 * The events go no further, since ComfyUI would open a dropped picture's workflow, or add a node for it.
 * @param {HTMLElement} root
 * @param {(files: Promise<Chosen[]>) => void} dropped
 */
export function takeDrops(root, dropped) {
  // A browser offers a dragged <img> as a file, and a click that slips must not import a thumbnail.
  root.addEventListener("dragstart", (event) => event.dataTransfer?.setData(FROM_INSIDE, "yes"));
  for (const type of /** @type {const} */ (["dragenter", "dragover", "dragleave", "drop"])) {
    root.addEventListener(type, (event) => {
      const { dataTransfer: data } = event;
      if (!data?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (data.types.includes(FROM_INSIDE)) return;
      data.dropEffect = "copy";
      root.classList.toggle("sm-dropping", type === "dragenter" || type === "dragover");
      if (type === "drop") dropped(filesOf(data));
    });
  }
}

/** @param {DataTransfer} data It is emptied when the event is over, so all is taken from it before the first wait. */
async function filesOf(data) {
  const found = [...data.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : file ? [{ name: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Chosen[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    /** @type {File} */
    const file = await new Promise((take, fail) => /** @type {FileSystemFileEntry} */ (entry).file(take, fail));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Chosen[]} */
  let found = [];
  // Entries come a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((take, fail) => reader.readEntries(take, fail));
    if (!entries.length) return found;
    found = found.concat(...(await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesUnder))));
  }
}
