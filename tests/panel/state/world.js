/** A clock, a network and a browser's storage for the panel's state, with no browser and no real time. */

import { ApiError } from "../../../web/panel/state/client.js";
import { Cursor } from "../../../web/panel/state/cursor.js";
import { Reviewer } from "../../../web/panel/state/reviewer.js";
import { Workspace } from "../../../web/panel/state/workspace.js";

const offline = () => new ApiError({ error: "The server is not answering." });
const promisesSettled = () => new Promise(setImmediate);

export class World {
  /** Long ago, since a real server takes no edit from the future. */
  now = 1_700_000_000_000;
  stored = new Map();
  storageWorks = true;
  requests = [];
  /** What becomes of a request: the milliseconds `there` and `back`. Infinity loses it; `refused` fails at once. */
  fate = () => ({ there: 5, back: 5 });
  #timers = [];
  #pages = 0;

  constructor(server) {
    this.server = server;
  }

  after(ms, act) {
    const timer = { at: this.now + ms, act };
    this.#timers.push(timer);
    this.#timers.sort((first, second) => first.at - second.at);
    return () => (timer.act = () => {});
  }

  async pass(ms) {
    const end = this.now + ms;
    await promisesSettled();
    while (this.#timers[0]?.at <= end) {
      const { at, act } = this.#timers.shift();
      this.now = at;
      await act();
      await promisesSettled();
    }
    this.now = end;
  }

  /** A request that outlasts its sender's patience, or its sender, still reaches the server. */
  request(page, method, route, given, patience = 300_000) {
    const sent = JSON.parse(JSON.stringify(given, (key, value) => (method === "GET" ? (value ?? undefined) : value)));
    const { there, back, refused } = this.fate(route, sent);
    this.requests.push({ route, ...sent });
    return new Promise((resolve, reject) => {
      page.after(refused ? 1 : patience, () => reject(offline()));
      if (refused) return;
      this.after(there, async () => {
        const answer = await this.server.ask(method, route, sent);
        if ("now" in answer) answer.now = this.now / 1000;
        page.after(back, () => (answer.error ? reject(new ApiError(answer)) : resolve(answer)));
      });
    });
  }

  /** @param {number} skew How wrong the page's own clock is. */
  open(session, skew = 0) {
    return new Page(this, `page${++this.#pages}`, session, skew);
  }
}

/** One page load, with one panel. */
class Page {
  isOpen = true;
  isTyping = false;
  chimes = 0;
  onMissing = () => {};
  onChange = () => {};

  constructor(world, author, session, skew) {
    this.world = world;
    this.author = author;
    this.workspace = new Workspace({
      author,
      scope: "/",
      chime: () => this.chimes++,
      clock: { now: () => world.now + skew, after: (ms, act) => this.after(ms, act) },
      client: {
        get: (route, query = {}) => world.request(this, "GET", route, query, 30_000),
        post: (route, body, patience) => world.request(this, "POST", route, body, patience),
      },
      storage: {
        keep(key, value) {
          if (value === undefined) world.stored.delete(key);
          else if (world.storageWorks) world.stored.set(key, JSON.stringify(value));
          return world.storageWorks;
        },
        kept: (key) => JSON.parse(world.stored.get(key) ?? "null"),
        keptKeys: (start) => [...world.stored.keys()].filter((key) => key.startsWith(start)).reverse(),
      },
    });
    this.cursor = new Cursor(this.workspace, {
      changed: () => this.onChange(),
      renamed: () => {},
      missing: (run) => this.onMissing(run),
      isShown: () => true,
      isEngaged: () => this.isTyping,
    });
    this.reviewer = new Reviewer(this.cursor);
    this.cursor.open(session);
  }

  after(ms, act) {
    return this.world.after(ms, () => void (this.isOpen && act()));
  }

  press(...ratings) {
    for (const rating of ratings) this.reviewer.judgeAndMoveOn({ rating });
  }

  type(number, notes) {
    const notes_was = this.cursor.prompts.find((prompt) => prompt.number === number).notes;
    this.cursor.change(number, { notes, notes_was });
  }
}
