/** Keeps answers that arrive out of order from undoing newer ones. */
export class Answers {
  #asked = 0;
  #taken = 0;
  #question = "";

  /**
   * The answer, or undefined if a later one has been taken or another question has been asked since. A slow answer
   * to the same question still counts: otherwise none would, when requests take longer than the time between them.
   * @template T
   * @param {Promise<T>} request
   * @param {unknown} [question] What was asked, as anything that JSON can hold.
   * @returns {Promise<T | undefined>}
   */
  async fresh(request, question = null) {
    const asking = JSON.stringify(question);
    if (asking !== this.#question) this.forget();
    this.#question = asking;
    const number = ++this.#asked;
    const answer = await request;
    if (number <= this.#taken) return undefined;
    this.#taken = number;
    return answer;
  }

  /** Nothing that is on its way counts any more. */
  forget() {
    this.#taken = this.#asked;
  }
}
