// What a layer's card says of its loading. It speaks only of what is in view now.

import { explain, find } from "./dom.js";

/** @typedef {{name: string, isInView: () => boolean}} Part One tile, or a whole file. */

const SLOW_MILLISECONDS = 4000;
/** @type {Part} */
const WHOLE = { name: "", isInView: () => true };

export class Status {
  /** @type {Map<string, Part & {failure?: string}>} How each part last ended. */
  outcomes = new Map();
  pending = 0;
  slowTimer = 0;
  isSlow = false;
  /** Why nothing can be asked for. */
  refusal = "";
  /** Why nothing shows at this scale. */
  hint = "";
  /** What is left out at any scale. */
  note = "";

  /** @param {HTMLElement} card */
  constructor(card) {
    this.card = card;
  }

  get inView() {
    return [...this.outcomes.values()].filter((part) => part.isInView());
  }

  get failure() {
    return this.inView.find(({ failure }) => failure)?.failure;
  }

  /**
   * Shows the card busy while this runs, and says why if it fails.
   * @template T
   * @param {() => Promise<T>} work
   * @param {AbortSignal} [signal]
   */
  async attend(work, part = WHOLE, signal) {
    if (this.pending++ === 0) this.startWaiting();
    try {
      const result = await work();
      this.outcomes.set(part.name, part);
      return result;
    } catch (error) {
      if (!signal?.aborted) this.outcomes.set(part.name, { ...part, failure: explain(error) });
      throw error;
    } finally {
      this.pending--;
      this.startWaiting();
      this.report();
    }
  }

  startWaiting() {
    this.card.ariaBusy = String(this.pending > 0);
    this.isSlow = false;
    clearTimeout(this.slowTimer);
    this.slowTimer = setTimeout(() => {
      this.isSlow = this.pending > 0;
      this.report();
    }, SLOW_MILLISECONDS);
  }

  report() {
    const { failure } = this;
    const drawsSome = this.inView.some((part) => !part.failure);
    const trouble = this.refusal || (failure && `${drawsSome ? "Parts are missing" : "No preview"}. ${failure}`);
    const text = trouble || this.hint || (this.isSlow ? "Its server is slow to answer." : this.note);
    const state = find(this.card, ".state", HTMLElement);
    state.className = `state ${trouble ? "bad" : "warning"}`;
    if (state.textContent !== text) state.textContent = text;
  }
}
