/**
 * Two tabs, a bad network and a busy workflow, at random: the server must end with what the artists did to what they
 * saw. SEEDS says how many to try; SERVER is the address of a real server to try them on.
 */

import assert from "node:assert/strict";
import { env } from "node:process";
import { test } from "node:test";

import { Artist, Intent, valueOf } from "./artist.js";
import { seeded, weather } from "./chance.js";
import { ModelServer, RealServer } from "./servers.js";
import { World } from "./world.js";

const STEPS = 150;
const weighted = (weights) => Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name));
const ACTS = weighted({ digit: 8, shiftDigit: 4, flaw: 2, star: 2, best: 1, type: 6, arrow: 1, turn: 3, unrated: 1 });
const EVENTS = weighted({ write: 3, render: 3, weather: 5, reload: 2, deleteRun: 1, restore: 2, rename: 1 });

class Trial {
  intent = new Intent();
  runs = 0;
  prompts = 0;
  trash = new Map();

  constructor(server, seed) {
    this.random = seeded(seed);
    this.world = new World(server);
    this.session = `seed ${seed}`;
    this.artists = ["left", "right"].map((tab) => new Artist(this.world, this.intent, this.random, tab));
  }

  async #ask(method, route, given) {
    const answer = await this.world.server.ask(method, route, { session: this.session, ...given });
    assert.equal(answer.error, undefined);
    return answer;
  }

  async write() {
    this.runs++;
    this.prompts = 1 + this.random.below(3);
    await this.#ask("POST", "write", { prompts: this.prompts });
  }

  render() {
    return this.#ask("POST", "render", { prompts: this.prompts });
  }

  weather() {
    this.world.fate = weather(this.random);
  }

  reload() {
    this.random.pick(this.artists).load(this.session);
  }

  async deleteRun() {
    const run = 1 + this.random.below(this.runs - 1);
    if (!this.trash.has(run)) this.trash.set(run, (await this.#ask("POST", "delete_run", { run })).item);
  }

  async restore() {
    for (const id of this.trash.values()) await this.#ask("POST", "restore", { id });
    this.trash.clear();
  }

  async rename() {
    // A page that has not yet seen the session cannot know it under another name.
    if (!this.artists.every(({ page }) => page.cursor.run)) return;
    await this.#ask("POST", "rename", { to: `${this.session}+` });
    this.session += "+";
  }

  async play() {
    const { random, world, artists } = this;
    for (const event of ["write", "render", "render", "write", "write", "render"]) await this[event]();
    for (const artist of artists) artist.load(this.session);
    for (let step = 0; step < STEPS; step++) {
      if (random.below(4)) random.pick(artists).act(random.pick(ACTS));
      else await this[random.pick(EVENTS)]();
      await world.pass(random.pick([3, 3, 20, 150, 150, 450, 1000, 5000]));
    }
    world.fate = () => ({ there: 5, back: 5 });
    await this.restore();
    await world.pass(101_000);
    for (const { page } of artists) page.workspace.outbox.flush(this.session);
    await world.pass(3000);
  }

  async check() {
    assert.deepEqual([...this.world.stored.keys()], []);
    for (let run = 1; run <= this.runs; run++) {
      for (const { number, rating, pictures, notes, best_image } of (await this.#ask("GET", "run", { run })).prompts) {
        const expect = (thing, value, blank) => {
          const place = `${run}/${number}/${thing}`;
          assert.ok(
            this.intent.allowed(place, blank).includes(value),
            `${place} is ${value}: ${JSON.stringify(this.intent.marks(place))}`,
          );
        };
        for (const picture of pictures) expect(picture.number, valueOf(picture), 0);
        if (!pictures.length) expect(null, rating, 0);
        expect("best", best_image, null);
        assert.deepEqual(
          notes.split("\n").filter(Boolean).sort(),
          [...this.intent.lines(`${run}/${number}`).values()].sort(),
        );
      }
    }
  }
}

const totals = { verdicts: 0, letters: 0, asked: 0, unasked: 0 };
const seeds = Number(env.SEEDS ?? 50);

for (let seed = 1; seed <= seeds; seed++) {
  test(`the server ends with what the artists did, seed ${seed}`, async () => {
    const trial = new Trial(env.SERVER ? new RealServer(env.SERVER) : new ModelServer(), seed);
    await trial.play();
    await trial.check();
    for (const { counts } of trial.artists) for (const name in counts) totals[name] += counts[name];
  });
}

test("the trials rated, typed and turned", (context) => {
  context.diagnostic(JSON.stringify(totals));
  assert.ok(totals.verdicts > 20 * seeds && totals.letters > 10 * seeds && totals.asked > seeds && totals.unasked > 0);
});
