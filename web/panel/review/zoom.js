const MOST = 12;

/** One zoom and pan for all the images in a stage, so that those side by side show the same detail. */
export class Zoom {
  scale = 1;
  #x = 0;
  #y = 0;
  #stage;
  #onZoom;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  /**
   * @param {HTMLElement} stage It holds `.sm-frame` elements, each with an image or a clip.
   * @param {() => void} onZoom
   */
  constructor(stage, onZoom) {
    this.#stage = stage;
    this.#onZoom = onZoom;
    const wheel = (/** @type {WheelEvent} */ event) => {
      if (!frameOf(event)) return;
      event.preventDefault();
      this.by(event.deltaY < 0 ? 1.2 : 1 / 1.2, event);
    };
    stage.addEventListener("wheel", wheel, { passive: false });
    stage.addEventListener("dblclick", (event) => frameOf(event) && this.toggle(event));
    stage.addEventListener("pointerdown", (event) => {
      // A clip's own controls need the pointer.
      if (!frameOf(event) || (event.target instanceof HTMLVideoElement && this.scale === 1)) return;
      frameOf(event)?.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    stage.addEventListener("pointermove", (event) => this.#drag(event));
    stage.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
  }

  /** @param {MouseEvent} [at] */
  toggle(at) {
    this.by(this.scale > 1 ? 0 : 3, at);
  }

  /**
   * @param {number} factor
   * @param {MouseEvent} [at] The point that stays still; by default the middle.
   */
  by(factor, at) {
    const box = at && frameOf(at)?.getBoundingClientRect();
    const [x, y] = box ? [at.clientX - box.left - box.width / 2, at.clientY - box.top - box.height / 2] : [0, 0];
    const scale = Math.min(MOST, Math.max(1, this.scale * factor));
    const change = scale / this.scale;
    this.scale = scale;
    this.#moveTo(x - (x - this.#x) * change, y - (y - this.#y) * change);
    this.#onZoom();
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) this.by(distance(event, other) / distance(last, other), other);
    else this.#moveTo(this.#x + event.clientX - last.clientX, this.#y + event.clientY - last.clientY);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #moveTo(x, y) {
    const frame = this.#stage.querySelector(":not([hidden]) > .sm-frame");
    const within = (/** @type {number} */ value, size = 0) => {
      const reach = (size * (this.scale - 1)) / 2;
      return Math.max(-reach, Math.min(reach, value));
    };
    [this.#x, this.#y] = [within(x, frame?.clientWidth), within(y, frame?.clientHeight)];
    this.#stage.style.setProperty("--sm-view", `translate(${this.#x}px, ${this.#y}px) scale(${this.scale})`);
    this.#stage.classList.toggle("sm-zoomed", this.scale > 1);
  }
}

/** @param {Event} event */
function frameOf(event) {
  return /** @type {Element} */ (event.target).closest(".sm-frame");
}

/**
 * @param {PointerEvent} first
 * @param {PointerEvent} second
 */
function distance(first, second) {
  return Math.hypot(first.clientX - second.clientX, first.clientY - second.clientY) || 1;
}
