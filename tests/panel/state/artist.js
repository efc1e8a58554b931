/** An artist at one tab. They act on what was last drawn, and write down what they meant by it. */

import assert from "node:assert/strict";

const IDLE_MS = 3000;
/** A page knows the server's clock only to within an answer's journey, so closer verdicts from two tabs are a tie. */
export const SLOWEST_ANSWER_MS = 2500;

/** What the artists meant, by the place that they saw. */
export class Intent {
  #marks = new Map();
  #lines = new Map();

  mark(place, mark) {
    this.#marks.set(place, [...this.marks(place), mark]);
  }

  marks(place) {
    return this.#marks.get(place) ?? [];
  }

  /** The last mark's value, and that of any which ties with it. */
  allowed(place, blank) {
    const marks = this.marks(place);
    const overrules = (later, mark) => later.tab === mark.tab || later.at - mark.at > SLOWEST_ANSWER_MS;
    const standing = marks.filter((mark, at) => !marks.slice(at + 1).some((later) => overrules(later, mark)));
    return marks.length ? standing.map((mark) => mark.value) : [blank];
  }

  lines(place) {
    if (!this.#lines.has(place)) this.#lines.set(place, new Map());
    return this.#lines.get(place);
  }
}

export const valueOf = ({ rating, flawed }) => (flawed ? "flawed" : rating);

export class Artist {
  /** The run that was asked for and has not come; null for whichever the server names. */
  #asked;
  #actedAt = -Infinity;
  #acting = false;
  #screen;
  counts = { verdicts: 0, letters: 0, asked: 0, unasked: 0 };

  constructor(world, intent, random, tab) {
    Object.assign(this, { world, intent, random, tab });
  }

  load(session) {
    if (this.page) this.page.isOpen = false;
    this.page = this.world.open(session, this.random.pick([0, 3_600_000, -3_600_000]));
    this.page.onChange = () => this.#look();
    this.page.onMissing = () => (this.#asked = undefined);
    this.#screen = { items: [] };
    this.#actedAt = -Infinity;
    this.#asked = undefined;
  }

  #look() {
    const { run, items, selected, followed } = this.page.cursor;
    const [before, now] = [this.#screen, { run: run?.run, items, selected, followed }];
    this.#screen = now;
    if (this.#asked === null && this.page.cursor.phase === "showing" && !this.#acting) this.#asked = undefined;
    else if (before.run && before.run !== now.run) this.#checkTurn(before, now);
    else if (before.run && !this.#acting && !this.#wentToNewcomer(before)) {
      assert.equal(now.selected.number, before.selected.number, "the selection moved by itself");
      assert.equal(
        now.selected.picture,
        before.selected.picture ?? now.selected.picture,
        "the selection moved by itself",
      );
    }
    if (!this.#acting) this.#checkOwnWork();
  }

  #wentToNewcomer({ selected, followed }) {
    if (this.page.cursor.followed === followed) return false;
    assert.ok(this.world.now - this.#actedAt >= IDLE_MS && !this.page.isTyping, "it moved under a busy artist");
    assert.ok(valueOf(selected.shown ?? selected.prompt), "an unrated picture lost the selection");
    return true;
  }

  #checkTurn(before, now) {
    if (this.#asked !== undefined) {
      assert.equal(now.run, this.#asked, "another run came than was asked for");
      this.counts.asked++;
    } else {
      assert.ok(
        this.world.now - this.#actedAt >= IDLE_MS && !this.page.isTyping,
        `${this.tab} turned from run ${before.run} to ${now.run} under a busy artist`,
      );
      assert.ok(
        before.items.every(({ shown, prompt }) => valueOf(shown ?? prompt)),
        "an unrated run was taken away",
      );
      this.counts.unasked++;
    }
    this.#asked = undefined;
  }

  /** What was typed never flickers back, whichever answers cross. */
  #checkOwnWork() {
    for (const { prompt } of this.#screen.items) {
      const line = this.intent.lines(`${this.#screen.run}/${prompt.number}`).get(this.page.author);
      assert.ok(!line || prompt.notes.split("\n").includes(line), `${line} is not in ${prompt.notes}`);
    }
  }

  act(name) {
    if (!this.#screen.run) return;
    this.#actedAt = this.world.now;
    this.page.isTyping = name === "type";
    this.page.cursor.follower.touch();
    this.#acting = true;
    this[name]();
    this.#acting = false;
  }

  #mean({ number, picture }, value) {
    this.intent.mark(`${this.#screen.run}/${number}/${picture}`, { value, tab: this.tab, at: this.world.now });
    this.counts.verdicts++;
  }

  #press(verdict, mean) {
    const { selected, items } = this.#screen;
    if (this.#asked === undefined) {
      const last = mean(selected);
      if (last && last === items.at(-1)) this.#asked = this.page.cursor.run.next ?? undefined;
    }
    this.page.reviewer.judgeAndMoveOn(verdict);
  }

  #shown({ number, picture }) {
    return this.#screen.items.find((item) => item.number === number && item.picture === picture);
  }

  digit() {
    const rating = this.random.below(6);
    this.#press({ rating }, (selected) => {
      this.#mean(selected, rating);
      return rating && this.#shown(selected);
    });
  }

  shiftDigit() {
    const rating = this.random.below(6);
    this.#press({ rating, all: true }, (selected) => {
      const all = this.#screen.items.filter((item) => item.number === selected.number);
      for (const item of all) if (!item.shown?.flawed) this.#mean(item, rating);
      return rating && all.at(-1);
    });
  }

  flaw() {
    this.#press("flawed", (selected) => {
      if (selected.shown) this.#mean(selected, selected.shown.flawed ? 0 : "flawed");
      return selected.shown?.flawed === false && this.#shown(selected);
    });
  }

  #click() {
    const item = this.random.pick(this.#screen.items);
    this.#asked = undefined;
    this.page.cursor.select(item);
    return item;
  }

  star() {
    const [item, rating] = [this.#click(), this.random.below(6)];
    this.#mean(item, rating);
    this.page.reviewer.rate(item, rating);
  }

  best() {
    const item = this.#click();
    if (!item.shown) return;
    this.#mean({ number: item.number, picture: "best" }, item.prompt.best_image === item.picture ? null : item.picture);
    this.page.reviewer.toggleBest(item);
  }

  /** Each page load has one line in a note, which it lengthens and shortens. */
  type() {
    const { number, prompt } = this.#click();
    const lines = this.intent.lines(`${this.#screen.run}/${number}`);
    const old = lines.get(this.page.author);
    const line =
      old?.endsWith("x") && this.random.below(2)
        ? old.slice(0, -1)
        : `${old ?? `${this.page.author}:`}${this.random.pick("xy")}`;
    const shown = prompt.notes ? prompt.notes.split("\n") : [];
    lines.set(this.page.author, line);
    this.page.type(number, (old ? shown.map((one) => (one === old ? line : one)) : [...shown, line]).join("\n"));
    this.counts.letters++;
  }

  arrow() {
    if (this.page.cursor.phase === "stalled") this.#asked = undefined;
    this.page.reviewer.step(this.random.pick([-1, 1]));
  }

  turn() {
    const way = this.random.pick(["previous", "next"]);
    this.#asked = this.page.cursor.run[way] ?? this.#asked;
    this.page.reviewer.turn(way);
  }

  unrated() {
    if (this.#asked !== undefined) return;
    this.page.reviewer.goToUnrated(() => {}).catch((error) => assert.ok(error.code));
    if (this.page.cursor.phase === "moving") this.#asked = null;
  }
}
