// The time of a layer on the map. The portal knows which times are valid, and renders the control anew for each.

import { explain, find } from "./dom.js";

/** Sends "change" once another time holds. */
export class TimeControl extends EventTarget {
  /** A newer choice overtakes one that is still being looked up. */
  turn = 0;

  /**
   * @param {HTMLElement} root
   * @param {(time: string) => Promise<HTMLElement>} cardAt
   * @param {(text: string) => void} say
   */
  constructor(root, cardAt, say) {
    super();
    this.root = root;
    this.field = /** @type {HTMLInputElement | HTMLSelectElement} */ (find(root, "[name=time]", HTMLElement));
    this.buttons = ["earlier", "later"].map((name) => find(root, `[data-action=${name}]`, HTMLElement));
    const choose = async (/** @type {string | undefined} */ time) => {
      if (time === undefined) return;
      const turn = ++this.turn;
      try {
        const card = await cardAt(time.trim());
        if (turn === this.turn) this.take(find(card, ".time", HTMLElement));
      } catch (error) {
        this.field.value = this.value;
        say(explain(error));
      }
    };
    this.field.addEventListener("change", () => choose(this.field.value));
    for (const button of this.buttons) button.addEventListener("click", () => choose(root.dataset[button.dataset.action ?? ""]));
    this.mark();
  }

  /** Empty where the service draws all times at once. */
  get value() {
    return this.root.dataset.value ?? "";
  }

  get label() {
    return this.root.dataset.label ?? "all times";
  }

  /** Why the layer cannot be drawn at this time. */
  get refusal() {
    return this.root.dataset.refusal ? explain(this.root.dataset.refusal) : "";
  }

  /** The time that it is compared with at first. */
  get far() {
    return this.root.dataset.far ?? "";
  }

  /** @param {HTMLElement} fresh Its values are taken over, so that the focus stays where it is. */
  take(fresh) {
    for (const name of Object.keys(this.root.dataset)) delete this.root.dataset[name];
    Object.assign(this.root.dataset, fresh.dataset);
    this.field.value = this.value;
    this.mark();
    this.dispatchEvent(new Event("change"));
  }

  mark() {
    this.field.ariaInvalid = String(this.refusal !== "");
    // A disabled button would lose the focus.
    for (const button of this.buttons) button.ariaDisabled = String(!this.root.dataset[button.dataset.action ?? ""]);
  }
}
