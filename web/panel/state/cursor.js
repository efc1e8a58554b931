/**
 * What a panel has on show. It changes only when the artist asks, or is idle on a fully rated run; so a key acts on
 * what they saw, or on nothing. No key is kept for later.
 *
 *   opening  no run has arrived yet             -> showing
 *   showing  keys act on the selection          -> moving, when the artist asks for another place
 *   moving   keys act on nothing                -> showing, on arrival or `stay`; stalled, if it fails or is slow
 *   stalled  the same, and tried at each poll   -> showing, on arrival or `stay`
 */

import { Aim } from "./aim.js";
import { Answers } from "./answers.js";
import { folded } from "./client.js";
import { Feed } from "./feed.js";
import { Follower } from "./follower.js";
import { compare, edited, itemsOf, runKey } from "./runs.js";

/** @import { ApiError } from "./client.js" */
/** @import { CursorHost, Edit, Fields, Goal, Run, Spot } from "../types.js" */
/** @import { Workspace } from "./workspace.js" */

const SLOW_MS = 1000;

export class Cursor {
  /** @type {"opening" | "showing" | "moving" | "stalled"} */
  phase = "opening";
  /** @type {Run | null} */
  run = null;
  /** The run on show has been deleted or reset since it arrived. */
  gone = false;
  /** @type {Spot} */
  spot = { number: 1 };
  /** @type {ApiError | null} */
  error = null;
  /** @type {{goal?: Goal, arrived?: () => void} | null} It has no goal while that is being found. */
  move = null;
  /** How often the selection has gone to a picture that joined the run. */
  followed = 0;
  #answers = new Answers();
  #host;

  /**
   * @param {Workspace} workspace
   * @param {CursorHost} host
   */
  constructor(workspace, host) {
    this.workspace = workspace;
    this.feed = new Feed(workspace, "");
    this.follower = new Follower(workspace.clock);
    this.aim = new Aim(this, () => host.changed());
    this.#host = host;
    workspace.watch(this);
  }

  get session() {
    return this.feed.session;
  }

  get prompts() {
    return this.run ? this.workspace.outbox.overlaid(this.run).prompts : [];
  }

  get items() {
    return itemsOf(this.prompts);
  }

  /** Nothing, if it has been deleted elsewhere: its neighbour must not take the key that was meant for it. */
  get selected() {
    return this.items.find((item) => !compare(item, this.spot));
  }

  get pause() {
    return this.workspace.pausesOf(this.session).at(0);
  }

  /** @param {string} session */
  open(session) {
    this.feed = new Feed(this.workspace, session);
    this.run = this.error = null;
    this.gone = false;
    this.#enter(null);
    return this.load();
  }

  /** @param {string} session Its new name. What is on show stays. */
  rename(session) {
    this.feed.session = session;
    this.#answers.forget();
    this.#setSpot(this.spot);
    this.#host.changed();
    this.load();
  }

  /** The artist wants the run on show after all, and no other is to arrive. */
  stay() {
    this.follower.touch();
    if (this.move) this.#enter(null);
  }

  /** @param {Spot} spot */
  select({ number, picture }) {
    this.stay();
    this.#setSpot({ number, picture });
    this.#host.changed();
  }

  /**
   * @param {number} prompt
   * @param {Fields} fields
   */
  change(prompt, fields) {
    this.stay();
    if (this.run) this.workspace.outbox.put(this.run, prompt, fields);
  }

  /**
   * @param {Goal} goal
   * @param {() => void} [arrived]
   */
  goTo(goal, arrived) {
    this.#enter({ goal, arrived });
    return this.load();
  }

  /** @param {() => Promise<Goal | null>} find Keys act on nothing while it works. What it throws is passed on. */
  async goAfter(find) {
    const move = {};
    this.#enter(move);
    /** @type {Goal | null} */
    let goal = null;
    try {
      goal = await find();
    } finally {
      if (this.move === move && !goal) this.#enter(null);
    }
    if (this.move === move && goal) await this.goTo(goal);
  }

  poll() {
    const shown = this.#host.isShown();
    if (shown && !this.feed.isWaiting) this.load();
    return shown;
  }

  /** @param {Edit} edit */
  saved(edit) {
    this.feed.saved(edit);
    this.run &&= edited(this.run, edit);
  }

  /** @param {Edit} [saved] */
  editsChanged(saved) {
    this.#host.changed(saved);
    if (saved) this.poll();
  }

  pausesChanged() {
    this.#host.changed();
    if (this.pause) this.poll();
  }

  async load() {
    const goal = this.move ? this.move.goal : (this.run ?? this.#firstGoal());
    if (!this.session || !goal) return;
    const answer = await this.#answers.fresh(this.feed.fetch(goal.run || null));
    if (!answer) return;
    if (answer instanceof Error) return this.#fail(answer);
    const name = this.session;
    this.error = null;
    if (this.feed.follow(answer)) this.#host.renamed(name, this.session);
    const isOther = goal.run !== answer.run || (goal.run_id ?? answer.run_id) !== answer.run_id;
    if (this.move && goal.run && isOther) {
      this.#enter(null);
      this.#host.missing(goal.run);
    } else if (this.move || !this.run?.run) this.#arrive(answer, goal);
    else await this.#refresh(answer);
  }

  /** @returns {Goal} */
  #firstGoal() {
    const last = this.workspace.places.get(folded(this.session));
    const waiting = this.pause?.runs;
    return waiting && !waiting.includes(last?.run ?? 0) ? { run: waiting[0] } : (last ?? { run: null });
  }

  /** @param {Cursor["move"]} move Every change of phase but stalling is made here, and outdates what was asked. */
  #enter(move) {
    this.#answers.forget();
    this.move = move;
    this.phase = move ? "moving" : this.run ? "showing" : "opening";
    if (move) this.workspace.clock.after(SLOW_MS, () => this.move === move && this.#stall());
    this.#host.changed();
  }

  #stall() {
    if (this.move) this.phase = "stalled";
    this.#host.changed();
  }

  /** @param {ApiError} error */
  #fail(error) {
    this.error = error;
    this.#stall();
  }

  /**
   * @param {Run} run
   * @param {Goal} goal
   */
  #arrive(run, { number, picture, run: wanted }) {
    const move = this.move;
    [this.run, this.gone] = [run, false];
    const inPrompt = this.items.filter((item) => wanted === run.run && item.number === number);
    const item = inPrompt.find((one) => one.picture === picture) ?? inPrompt.at(0) ?? this.items.at(0);
    this.#setSpot({ number: item?.number ?? 1, picture: item?.picture });
    this.follower.arrived(this, Boolean(move || number));
    this.#enter(null);
    move?.arrived?.();
  }

  /** @param {Run} answer The run on show as it is now, or whichever has taken its place. */
  async #refresh(answer) {
    const before = this.items;
    this.gone = runKey(answer) !== runKey(this.run);
    if (!this.gone) this.run = answer;
    this.follower.refreshed(before, this.items);
    // A prompt's first picture takes over its selection.
    const first = this.items.find((item) => item.number === this.spot.number);
    if (first && (this.spot.picture ?? null) === null) this.#setSpot({ number: first.number, picture: first.picture });
    this.#host.changed();

    const isFree = () => this.phase === "showing" && !this.#host.isEngaged();
    const newcomer = isFree() && this.follower.takeNewcomer(this);
    if (newcomer) {
      this.#setSpot({ number: newcomer.number, picture: newcomer.picture });
      this.followed++;
      this.#host.changed();
    }

    const unasked = () => (isFree() ? this.follower.goal(this) : undefined);
    const [goal, feed, from] = [unasked(), this.feed, runKey(this.run)];
    if (!goal) return;
    const next = await feed.fetch(goal.run);
    const stillWanted = feed === this.feed && from === runKey(this.run) && unasked()?.run === goal.run;
    if (stillWanted && !(next instanceof Error)) this.#arrive(next, goal);
  }

  /** @param {Spot} spot */
  #setSpot(spot) {
    this.spot = spot;
    if (this.run?.run) this.workspace.places.set(folded(this.session), { ...spot, run: this.run.run });
  }
}
