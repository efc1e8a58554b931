/** The panel's one rule, for imported runs, the lightbox's tour of a selection, and "More like this". */

import assert from "node:assert/strict";
import { env } from "node:process";
import { test } from "node:test";

import { Tour } from "../../../web/panel/state/tour.js";
import { valueOf } from "./artist.js";
import { seeded, weather } from "./chance.js";
import { ModelServer } from "./servers.js";
import { World } from "./world.js";

const FINE = () => ({ there: 5, back: 5 });

/** `kinds` has a letter for each run: the artist's own, or imported. */
async function start(kinds) {
  const server = new ModelServer();
  const add = (more) => {
    for (const kind of more) {
      server[kind === "i" ? "bringIn" : "write"]({ session: "s", prompts: 2 });
      if (kind === "o") server.render();
    }
  };
  add(kinds);
  const world = new World(server);
  const page = world.open("s");
  await world.pass(100);
  return { server, world, page, add };
}

/** As the lightbox does, it prepares and looks whenever anything changes. */
function watched(page, look = () => {}) {
  const tour = new Tour(page.cursor, { query: { order: "informative" } });
  page.onChange = tour.changed = () => {
    tour.prepare();
    look(tour);
  };
  tour.changed();
  return tour;
}

test("an import turns no page, not for a key at the end of a run nor for an idle artist", async () => {
  const { world, page, add } = await start("o");
  add("ii");
  await world.pass(2000);
  page.press(5, 5);
  add("i");
  await world.pass(60_000);
  assert.equal(page.cursor.run.run, 1);
  add("oi");
  await world.pass(5000);
  assert.equal(page.cursor.run.run, 5);
});

for (const before of ["", "i"]) {
  test(`Run is answered by its own run while an import goes on, after ${before.length} imported`, async () => {
    const { world, page, add } = await start(before);
    page.cursor.follower.expectAfter(page.cursor.run.latest ?? 0);
    const shown = [];
    for (const kind of "iioi") {
      add(kind);
      await world.pass(5000);
      shown.push(page.cursor.run.run - before.length);
    }
    assert.deepEqual(shown, before ? [0, 0, 3, 3] : [1, 1, 3, 3]);
  });
}

test("the last choice of a focus stands, and no older answer hides it", async () => {
  const { server, world, page } = await start("o");
  const { aim, run, items } = page.cursor;
  const delays = [3000, 5];
  world.fate = (route) => (route === "focus" ? { there: delays.shift(), back: 5 } : { there: 5, back: 2500 });
  for (const item of items) aim.toggle(run, item);
  const seen = new Set();
  page.onChange = () => seen.add(aim.focus?.number);
  await world.pass(20_000);
  assert.deepEqual([[...seen], server.run({}).focus.number], [[2], 2]);
  server.focus({});
  await world.pass(10_000);
  assert.equal(aim.focus, null);
});

test("a focus that fails is taken back, and is not sent later", async () => {
  const { server, world, page } = await start("o");
  const { aim, run, items } = page.cursor;
  world.fate = () => ({ refused: true });
  const failure = aim.set(run, items[0]).catch((error) => error.code);
  await world.pass(100);
  world.fate = FINE;
  await world.pass(60_000);
  assert.deepEqual([await failure, aim.focus, server.run({}).focus], ["offline", null, null]);
});

test("a tour takes in what has come since, and never shows a picture twice", async () => {
  const { world, page, add } = await start("i".repeat(12));
  const tour = watched(page);
  await world.pass(100);
  add("iii");
  const seen = [];
  for (let step = 0; step < 30; step++) {
    seen.push(`${tour.current.run.run}-${tour.current.number}`);
    if (step % 3) tour.judgeAndMoveOn({ rating: 4 });
    else tour.step(1);
    await world.pass(100);
  }
  assert.deepEqual([new Set(seen).size, seen.at(-1), page.cursor.run.run], [30, "15-2", 12]);
});

const seeds = Number(env.SEEDS ?? 20);
let verdicts = 0;

for (let seed = 1; seed <= seeds; seed++) {
  test(`a key in a tour rates the picture on show or nothing, seed ${seed}`, async () => {
    const [{ server, world, page, add }, random, meant] = [await start("oiiiiiiioiiii"), seeded(seed), new Map()];
    const nameOf = (frame) => frame && `${frame.run.run}/${frame.number}`;
    let [screen, isActing] = [undefined, false];
    const tour = watched(page, ({ current }) => {
      if (screen && !isActing) assert.equal(nameOf(current), nameOf(screen), "the picture changed by itself");
      if (current) assert.equal(valueOf(current.shown), meant.get(nameOf(current)) ?? 0, "its stars flickered");
      screen = current;
    });
    const press = (verdict, value) => {
      if (screen) [, verdicts] = [meant.set(nameOf(screen), value), verdicts + 1];
      tour.judgeAndMoveOn(verdict);
    };
    const digit = (rating = random.below(6)) => press({ rating }, rating);
    const acts = [
      ...Array(6).fill(digit),
      () => press("flawed", screen?.shown.flawed ? 0 : "flawed"),
      () => tour.step(random.pick([-1, 1, 1])),
      () => tour.togglePin(),
      () => add(random.pick("io")),
      () => (world.fate = weather(random)),
    ];
    for (let step = 0; step < 100; step++) {
      isActing = true;
      random.pick(acts)();
      isActing = false;
      await world.pass(random.pick([3, 3, 20, 150, 450, 1000, 5000]));
    }
    world.fate = FINE;
    await world.pass(105_000);
    for (let run = 1; !server.run({ run }).error; run++) {
      for (const { number, pictures } of server.run({ run }).prompts) {
        assert.equal(valueOf(pictures[0]), meant.get(`${run}/${number}`) ?? 0);
      }
    }
  });
}

test("the tours rated", () => assert.ok(verdicts > 15 * seeds));
