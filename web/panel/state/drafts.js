/** Edits in the browser's storage. Each has a key of its own, so that two tabs never write over each other's. */

/** @import { Edit, Environment, Fields } from "../types.js" */

export class Drafts {
  #storage;
  #scope;
  /** @type {WeakSet<Edit>} */
  #written = new WeakSet();

  /** @param {Environment} environment */
  constructor({ storage, scope }) {
    this.#storage = storage;
    this.#scope = scope;
  }

  /** @param {Edit} edit */
  #key(edit) {
    return `edit.${this.#scope}|${edit.author}|${edit.number}`;
  }

  /** @param {Edit} edit Returns whether the browser took it. */
  keep(edit) {
    if (!this.#written.has(edit) && this.#storage.keep(this.#key(edit), edit)) this.#written.add(edit);
    return this.#written.has(edit);
  }

  /** @param {Edit} edit */
  drop(edit) {
    this.#storage.keep(this.#key(edit), undefined);
  }

  /** @param {Edit} edit Whether a page that was opened later has it too, and may have sent it as it is. */
  isShared(edit) {
    const stored = this.#storage.kept(this.#key(edit));
    return this.#written.has(edit) && (!stored || stored.sealed === true);
  }

  /**
   * What other pages left, oldest first. They may still be open, so each edit is sealed against further typing.
   * @returns {Edit[]}
   */
  adopt() {
    const edits = this.#storage.keptKeys(`edit.${this.#scope}|`).map((key) => this.#storage.kept(key));
    const sealed = edits.filter((edit) => edit?.fields).map((edit) => ({ ...edit, sealed: true }));
    for (const edit of sealed) this.keep(edit);
    return sealed.sort((first, second) => first.madeAt - second.madeAt);
  }

  /**
   * The first release kept one draft for each prompt, with every field in it.
   * @param {(target: Pick<Edit, "session" | "run" | "runId" | "prompt">, fields: Fields) => void} put
   */
  convertOld(put) {
    for (const key of this.#storage.keptKeys(`draft.${this.#scope}|`)) {
      const { fields: { notes, notes_was, ...marks } = /** @type {Fields} */ ({}), ...target } =
        this.#storage.kept(key) ?? {};
      if (Object.keys(marks).length) put(target, marks);
      if (notes !== undefined) put(target, { notes, notes_was });
      this.#storage.keep(key, undefined);
    }
  }
}
