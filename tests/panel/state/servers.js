/** The server, as a quick model and for real. `write` and `render` do what the Writer and the Editor do. */

const refusal = (code) => ({ error: code, code });

export class RealServer {
  constructor(url) {
    this.url = url;
  }

  async ask(method, route, given) {
    const address = `${this.url}/session_memory/${route}`;
    const headers = { "Content-Type": "application/json" };
    const response = await (method === "GET"
      ? fetch(`${address}?${new URLSearchParams(given)}`)
      : fetch(address, { method, headers, body: JSON.stringify(given) }));
    return response.json();
  }
}

/** One session. */
export class ModelServer {
  pauses = [];
  #name = "";
  #count = 0;
  #runs = new Map();
  #trash = [];
  #imported = new Set();
  #focus = null;

  async ask(method, route, given) {
    const known = given.identity === "identity" || !given.session || given.session === this.#name || !this.#name;
    if (!known) return { session: given.session, identity: "", now: 0, run: 0, prompts: [] };
    return structuredClone(this[route === "pauses" ? "waiting" : route](given) ?? { ok: true });
  }

  get #numbers() {
    return [...this.#runs.keys()].sort((first, second) => first - second);
  }

  write({ session, prompts }) {
    this.#name = session;
    const prompt = (_, at) => ({ number: at + 1, own: {}, notes: "", best_image: null, pictures: [], applied: {} });
    this.#runs.set(++this.#count, Array.from({ length: prompts }, prompt));
  }

  /** One run of an import, with its pictures. */
  bringIn(given) {
    this.write(given);
    this.#imported.add(this.#count);
    for (const { pictures } of this.#runs.get(this.#count)) pictures.push({ number: 0, rating: 0, flawed: false });
  }

  get #own() {
    return this.#numbers.filter((run) => !this.#imported.has(run));
  }

  render() {
    for (const { pictures } of this.#runs.get(this.#own.at(-1)))
      pictures.push({ number: pictures.length, rating: 0, flawed: false });
  }

  run({ run = this.#own.at(-1) ?? this.#numbers.at(-1) }) {
    const imported = this.#imported.has(run);
    const numbers = imported ? this.#numbers : this.#own;
    if (!run) return { session: this.#name, identity: "", now: 0, run: 0, prompts: [] };
    if (!this.#runs.has(run)) return refusal("not_found");
    const [previous = null, next = null] = [-1, 1].map((way) => numbers[numbers.indexOf(run) + way]);
    const prompts = this.#runs.get(run).map((prompt) => {
      const best = Math.max(0, ...prompt.pictures.map((picture) => picture.rating));
      return {
        ...prompt,
        rating: best || (prompt.own.rating ?? 0),
        pictures: prompt.pictures.filter((one) => !one.deleted),
      };
    });
    const heading = { session: this.#name, identity: "identity", now: 0, run, run_id: `id${run}` };
    return { ...heading, previous, next, latest: this.#own.at(-1) ?? 0, imported, focus: this.#focus, prompts };
  }

  prompts({ places }) {
    const runs = places.split(",").map((place) => {
      const [run, number] = place.split("-").map(Number);
      const whole = this.run({ run });
      return whole.error ? null : { ...whole, prompts: whole.prompts.filter((prompt) => prompt.number === number) };
    });
    return { session: this.#name, identity: "identity", runs };
  }

  /** The unrated, oldest first. */
  outline() {
    return { pictures: this.#unrated.map(({ run, number, picture }) => [run, `id${run}`, number, picture, null]) };
  }

  focus({ run, run_id, prompt, image }) {
    this.#focus = run ? { run, run_id, number: prompt, picture: image } : null;
  }

  feedback({ run, prompts, edit: { author, number, made_at } }) {
    if (!this.#runs.has(run)) return refusal("conflict");
    const [[at, fields]] = Object.entries(prompts);
    const prompt = this.#runs.get(run)[at - 1];
    if (number <= prompt.applied[author]) return;
    if (fields.notes?.length > 20_000) return refusal("invalid");
    if (Object.keys(fields.pictures ?? {}).some((key) => prompt.pictures[key].deleted)) return refusal("conflict");
    prompt.applied[author] = number;
    const set = (thing, values) => !(thing.at > made_at) && Object.assign(thing, values, { at: made_at });
    for (const [key, verdict] of Object.entries(fields.pictures ?? {})) set(prompt.pictures[key], verdict);
    if ("rating" in fields) {
      const meant = prompt.pictures.filter((one) => fields.seen.includes(one.number));
      for (const picture of meant) set(picture, { rating: fields.rating, flawed: false });
      set(prompt.own, { rating: meant.length ? 0 : fields.rating });
    }
    if ("best_image" in fields) set(prompt, { best_image: fields.best_image });
    if ("notes" in fields) {
      const [was, stored, sent] = [fields.notes_was, prompt.notes, fields.notes].map((text) => text.split("\n"));
      const theirs = stored.filter((line) => line && !was.includes(line) && !sent.includes(line));
      prompt.notes = [...theirs, ...sent.filter((line) => stored.includes(line) || !was.includes(line))].join("\n");
    }
  }

  get #unrated() {
    return this.#numbers.flatMap((run) =>
      this.run({ run }).prompts.flatMap(({ number, rating, pictures }) => {
        const open = pictures.length
          ? pictures.filter((one) => !one.rating && !one.flawed)
          : rating
            ? []
            : [{ number: null }];
        return open.map((picture) => ({ run, number, picture: picture.number }));
      }),
    );
  }

  unrated(from) {
    const places = this.#unrated;
    return { next: places.find((place) => place.run > from.run) ?? places[0] ?? null };
  }

  rename({ to }) {
    this.#name = to;
  }

  delete_run({ run }) {
    const prompts = this.#runs.get(run);
    this.#runs.delete(run);
    return this.#trashed(run, () => this.#runs.set(run, prompts));
  }

  delete_image({ run, prompt, image }) {
    const picture = this.#runs.get(run)[prompt - 1].pictures[image];
    picture.deleted = true;
    return this.#trashed(run, () => (picture.deleted = false));
  }

  #trashed(run, putBack) {
    return { item: String(this.#trash.push({ run, putBack }) - 1) };
  }

  restore({ id }) {
    this.#trash[id].putBack();
    return { name: this.#name, run: this.#trash[id].run };
  }

  waiting() {
    return { pauses: this.pauses, batches: [] };
  }

  resume({ token }) {
    if (!this.pauses.some((pause) => pause.token === token)) return refusal("not_found");
    this.pauses = [];
  }
}
