/** The panel's state in single situations, each with its exact outcome. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { Answers } from "../../../web/panel/state/answers.js";
import { ModelServer } from "./servers.js";
import { World } from "./world.js";

const FINE = () => ({ there: 5, back: 5 });
const DOWN = () => ({ refused: true });
const HUNG = () => ({ there: 40_000, back: 5 });
const PAUSE = { token: "t", session: "s", runs: [1], seconds_left: null };

/** A page on run 1 of a session whose runs have four prompts with a picture each. */
async function start(runs = 1) {
  const server = new ModelServer();
  const write = () => [server.write({ session: "s", prompts: 4 }), server.render()];
  for (let run = 0; run < runs; run++) write();
  const world = new World(server);
  const page = world.open("s");
  page.cursor.goTo({ run: 1 });
  await world.pass(100);
  const stored = (run, field = "rating") => server.run({ run }).prompts.map((prompt) => prompt[field]);
  return { server, world, page, write, stored };
}

test("a new run waits until the one on show is rated and the artist is idle", async () => {
  const { world, page, write, stored } = await start();
  page.press(5, 4);
  write();
  await world.pass(60_000);
  page.press(2, 1);
  await world.pass(100);
  assert.deepEqual([stored(1), stored(2), page.cursor.run.run], [[5, 4, 2, 1], [0, 0, 0, 0], 2]);
  page.press(3, 3, 3, 3);
  write();
  await world.pass(2900);
  assert.equal(page.cursor.run.run, 2);
  await world.pass(2000);
  assert.equal(page.cursor.run.run, 3);
});

test("an older run that the artist went back to stays, though it is rated", async () => {
  const { world, page } = await start(2);
  page.press(5, 5, 5, 5);
  await world.pass(100);
  page.reviewer.turn("previous");
  await world.pass(60_000);
  assert.equal(page.cursor.run.run, 1);
});

test("pressing Run asks for one new run, unless the panel is used meanwhile", async () => {
  const { world, page, write } = await start();
  const shownAfterWriting = async () => {
    write();
    await world.pass(10_000);
    return page.cursor.run.run;
  };
  page.cursor.follower.expectAfter(1);
  assert.deepEqual([await shownAfterWriting(), await shownAfterWriting()], [2, 2]);
  page.cursor.follower.expectAfter(3);
  page.press(4);
  assert.equal(await shownAfterWriting(), 2);
});

test("a picture that joins a rated run takes the next key, once the artist is idle", async () => {
  const { server, world, page } = await start();
  page.press(5, 5, 5, 5);
  server.render();
  await world.pass(2900);
  assert.deepEqual(page.cursor.spot, { number: 4, picture: 0 });
  await world.pass(3000);
  assert.deepEqual(page.cursor.spot, { number: 1, picture: 1 });
});

test("a picture that joins an unrated run is selected only if Run was pressed for it", async () => {
  const { server, world, page } = await start();
  const selectedAfterRendering = async () => {
    server.render();
    await world.pass(10_000);
    return page.cursor.spot.picture;
  };
  assert.equal(await selectedAfterRendering(), 0);
  page.cursor.follower.expectAfter(1);
  assert.deepEqual([await selectedAfterRendering(), await selectedAfterRendering()], [2, 2]);
  page.cursor.follower.expectAfter(1);
  page.press(0);
  assert.equal(await selectedAfterRendering(), 2);
});

for (const [name, fate] of Object.entries({ stopped: DOWN, hung: HUNG })) {
  test(`with the server ${name}, keys past the end of a run act on nothing`, async () => {
    const { world, page, stored } = await start(6);
    world.fate = fate;
    for (const key of [5, 4, 3, 2, 1, 1]) {
      page.press(key);
      await world.pass(700);
    }
    world.fate = FINE;
    await world.pass(60_000);
    assert.deepEqual([stored(1), stored(2), page.cursor.run.run], [[5, 4, 3, 2], [0, 0, 0, 0], 2]);
  });
}

test("a run that is not there is reported, and no other is opened for it", async () => {
  const { server, world, page } = await start(3);
  server.delete_run({ run: 2 });
  const missing = [];
  page.onMissing = (run) => missing.push(run);
  for (const goal of [{ run: 2 }, { run: 3, run_id: "from before a reset" }]) {
    page.cursor.goTo(goal, assert.fail);
    await world.pass(100);
  }
  assert.deepEqual([page.cursor.run.run, page.cursor.phase, missing], [1, "showing", [2, 3]]);
});

test("the neighbour of a picture that was deleted elsewhere does not take its key", async () => {
  const { server, world, page, stored } = await start();
  server.render();
  server.delete_image({ run: 1, prompt: 1, image: 0 });
  await world.pass(2000);
  page.press(5);
  page.reviewer.step(1);
  page.press(2);
  await world.pass(100);
  assert.deepEqual(stored(1), [2, 0, 0, 0]);
});

test("a refused mark holds up nothing, and is saved once its picture is back", async () => {
  const { server, world, page, stored } = await start();
  server.render();
  await world.pass(2000);
  const { item } = server.delete_image({ run: 1, prompt: 1, image: 0 });
  page.press(5, 2);
  page.type(1, "warm");
  await world.pass(1000);
  assert.deepEqual([stored(1)[0], stored(1, "notes")[0], page.workspace.outbox.unsaved("s").length], [2, "warm", 1]);
  page.workspace.restore(item);
  await world.pass(1000);
  assert.deepEqual(
    stored(1, "pictures")[0].map((picture) => picture.rating),
    [5, 2],
  );
});

test("a note that was too long is saved once it is shortened", async () => {
  const { world, page, stored } = await start();
  for (const note of ["short", "x".repeat(20_001), "shorter"]) {
    page.type(1, note);
    await world.pass(1000);
  }
  assert.deepEqual([stored(1, "notes")[0], page.workspace.outbox.unsaved("s")], ["shorter", []]);
});

for (const storageWorks of [true, false]) {
  test(`a burst of typing is one request, with${storageWorks ? "" : "out"} storage`, async () => {
    const { world, page } = await start();
    world.storageWorks = storageWorks;
    for (const note of ["r", "re", "red"]) page.type(1, note);
    assert.equal(page.workspace.outbox.isKept, storageWorks);
    await world.pass(1000);
    const sent = world.requests.filter(({ route }) => route === "feedback").map(({ prompts }) => prompts);
    assert.deepEqual(sent, [{ 1: { notes: "red", notes_was: "" } }]);
  });
}

test("stars do not flicker back when an answer from before the save arrives after it", async () => {
  const { world, page } = await start();
  world.fate = (route) => (route === "run" ? { there: 1, back: 900 } : { there: 5, back: 5 });
  page.cursor.load();
  page.press(5);
  const shown = new Set();
  page.onChange = () => shown.add(page.cursor.prompts[0].rating);
  await world.pass(5000);
  assert.deepEqual([...shown], [5]);
});

test("a second deletion is not begun while the first is under way, and Undo goes back to the run", async () => {
  const { server, world, page } = await start(3);
  const undos = [];
  for (let click = 0; click < 2; click++) page.reviewer.deleteRun((_, undo) => undos.push(undo));
  await world.pass(100);
  assert.deepEqual([page.cursor.run.run, undos.length, server.run({ run: 2 }).previous], [2, 1, null]);
  undos[0]();
  await world.pass(100);
  assert.equal(page.cursor.run.run, 1);
});

test("a pause shows though every request outlasts the poll, and chimes once", async () => {
  const { server, world, page } = await start();
  world.fate = () => ({ there: 850, back: 850 });
  server.pauses = [PAUSE];
  await world.pass(10_000);
  assert.deepEqual([page.cursor.pause.token, page.chimes], ["t", 1]);
});

test("a pause is continued only after saving, and a failure of either is told", async () => {
  const { server, world, page, stored } = await start();
  server.pauses = [PAUSE];
  await world.pass(2000);
  const outcomes = [];
  for (const failing of ["feedback", "resume", "nothing"]) {
    world.fate = (route) => (route === failing ? DOWN() : FINE());
    if (failing === "feedback") page.press(4);
    page.workspace.saveAndContinue("s").then((done) => outcomes.push([done, stored(1)[0], server.pauses.length]));
    await world.pass(100);
  }
  assert.deepEqual(outcomes, [
    [false, 0, 1],
    [false, 4, 1],
    [true, 4, 0],
  ]);
});

test("a slow answer counts unless a later one has come, or the question has changed", async () => {
  const answers = new Answers();
  const ask = (question) => {
    let answer;
    const taken = answers.fresh(new Promise((resolve) => (answer = resolve)), question);
    return (value) => (answer(value), taken);
  };
  const [first, second, third, fourth] = ["a", "a", "a", "a"].map(ask);
  assert.deepEqual([await first(1), await third(3), await second(2)], [1, 3, undefined]);
  const other = ask("b");
  assert.deepEqual([await fourth(4), await other(5)], [undefined, 5]);
});
