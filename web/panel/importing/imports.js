import { Answers } from "../state/answers.js";
import { asApiError } from "../state/client.js";
import { openDialog } from "../widgets/dialog.js";
import { counted, el, fill } from "../widgets/dom.js";
import { Chooser } from "./chooser.js";
import { isRunning, Row } from "./row.js";
import { sendAll } from "./sending.js";

/** @import { Cursor } from "../state/cursor.js" */
/** @import { Notice } from "../widgets/notice.js" */
/** @import { Chosen, Job, Offers } from "./types.js" */

const PROGRESS_MS = 400;
const MOST_LISTED = 1000;

/** The session's imports: starting one, and a row for each until it is dismissed. */
export class Imports {
  #cursor;
  #notice;
  #offers;
  #feed;
  /** @type {Map<string, Row>} */
  #rows = new Map();
  #answers = new Answers();
  /** The state of the session when the jobs were last heard of. An import that adds anything changes it. */
  #heardAt = "";
  #underway = 0;
  #timer = 0;
  element = el("div", { class: "sm-scroll sm-imports", tabindex: -1 });

  /**
   * @param {Cursor} cursor
   * @param {Notice} notice
   * @param {Offers} offers
   */
  constructor(cursor, notice, offers) {
    this.#cursor = cursor;
    this.#notice = notice;
    this.#offers = offers;
    this.#feed = cursor.feed;
  }

  get #client() {
    return this.#cursor.workspace.client;
  }

  /** @param {Promise<Chosen[]>} [dropped] */
  choose(dropped) {
    const { feed } = this.#cursor;
    if (!feed.session) return this.#notice.fail("Choose a session to import into first.");
    new Chooser(this.#client, feed.session, (what, rating) => this.#start(feed, what, rating), dropped);
  }

  /**
   * @param {Cursor["feed"]} feed That of the session which the dialog named.
   * @param {string | Chosen[]} what
   * @param {number} rating
   */
  async #start(feed, what, rating) {
    const files = typeof what === "string" ? undefined : what.map(({ name, file }) => ({ name, size: file.size }));
    const job = await this.#client.post("import_pictures", {
      ...feed.address,
      rating,
      files,
      folder: files ? null : what,
    });
    if (typeof what !== "string") this.#send(job, what);
    if (feed !== this.#feed) return;
    this.#answers.forget();
    this.#show([job, ...this.#jobs]);
    this.#fetch();
  }

  /**
   * @param {Job & {wanted: number[]}} job
   * @param {Chosen[]} files
   */
  async #send(job, files) {
    const failure = await sendAll(this.#client, job, files).catch(asApiError);
    if (!failure) return;
    this.#notice.fail(`Not all the files could be sent. ${failure.message} Drop them again to add the rest.`);
    await this.#client.post("cancel_job", { job: job.job }).catch(asApiError);
  }

  get #jobs() {
    return [...this.#rows.values()].map(({ job }) => job);
  }

  /**
   * Call whenever the panel is drawn.
   * @param {boolean} isRatingOffered By the run on show, so that no row need do so too.
   */
  follow(isRatingOffered) {
    this.element.classList.toggle("sm-offered", isRatingOffered);
    if (this.#feed === this.#cursor.feed) return;
    this.#feed = this.#cursor.feed;
    this.#heardAt = "";
    this.#answers.forget();
    this.#show([]);
  }

  /** An idle panel asks for nothing. */
  poll() {
    const isStale = this.#jobs.some(isRunning) || this.#heardAt !== this.#feed.stamp.version;
    if (isStale && !this.#underway && this.#feed.session) this.#fetch();
  }

  async #fetch() {
    const { address, stamp } = this.#feed;
    const { version } = stamp;
    this.#underway++;
    /** @type {{running: Job[], ended: Job[]} | Error | undefined} */
    const answer = await this.#answers.fresh(this.#client.get("jobs", address).catch(asApiError));
    this.#underway--;
    if (!answer || answer instanceof Error) return;
    this.#heardAt = version;
    const listed = [...answer.ended, ...answer.running].reverse();
    const unlisted = this.#jobs.filter(({ job }) => !listed.some((one) => one.job === job));
    const lost = unlisted.filter((job) => isRunning(job) || job.state === "lost");
    if (listed.some(({ job, added }) => added > (this.#rows.get(job)?.job.added ?? added))) this.#cursor.poll();
    this.#show([...listed, ...lost.map((job) => ({ ...job, state: /** @type {const} */ ("lost") }))]);
    clearTimeout(this.#timer);
    if (answer.running.length && this.element.offsetWidth) this.#timer = setTimeout(() => this.poll(), PROGRESS_MS);
  }

  /** @param {Job[]} jobs */
  #show(jobs) {
    const before = String([...this.#rows.keys()]);
    const shown = jobs.filter((job) => !job.dismissed);
    this.#rows = new Map(shown.map((job) => [job.job, this.#rows.get(job.job) ?? this.#newRow(job)]));
    for (const job of shown) this.#rows.get(job.job)?.show(job);
    if (String([...this.#rows.keys()]) === before) return;
    // Empty, this element is hidden, and could not keep the focus.
    if (!shown.length && this.element.contains(document.activeElement)) this.element.parentElement?.focus();
    fill(this.element, ...[...this.#rows.values()].map(({ element }) => element));
  }

  /** @param {Job} job */
  #newRow(job) {
    return new Row(job, {
      ...this.#offers,
      skipped: () => this.#notice.attempt(this.#listSkipped(job.job)),
      cancel: () => this.#notice.attempt(this.#client.post("cancel_job", { job: job.job })),
      dismiss: () => this.#notice.attempt(this.#dismiss(job.job)),
    });
  }

  /** @param {string} job */
  async #dismiss(job) {
    await this.#client.post("dismiss_job", { job }).catch((error) => {
      if (error.code !== "not_found") throw error;
    });
    this.#answers.forget();
    this.#show(this.#jobs.filter((one) => one.job !== job));
  }

  /** @param {string} job */
  async #listSkipped(job) {
    /** @type {{skipped: {name: string, cause: string}[]}} */
    const { skipped } = await this.#client.get("skipped", { job });
    const lines = skipped.map(({ name, cause }) => `${name}: ${cause}`);
    const list = el("ul", { class: "sm-list" }, ...lines.slice(0, MOST_LISTED).map((line) => el("li", {}, line)));
    const href = this.#client.address("skipped", { job });
    const rest =
      lines.length > MOST_LISTED && el("a", { class: "sm-link", href, download: "skipped.json" }, "All of them");
    openDialog(
      `${counted(lines.length, "file")} skipped`,
      "",
      el("div", { class: "sm-scroll", tabindex: 0 }, list, rest),
    );
  }
}
