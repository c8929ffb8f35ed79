// Makes a tap do what the person saw when they aimed it, and do it once.

import { controlName } from "./form-fields.js";

const CONTROLS = "button, label, summary, a";
const REACTION_MS = 500; // A tap that lands sooner after a change was aimed before it.
const MOVED_PIXELS = 10;
const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 30;
const CLICK_AFTER_RELEASE_MS = 350;
const LONGEST_PRESS_MS = 3000;

export class TapGuard {
  isPressed = false; // Nothing may be redrawn during a press, or its click would be lost.
  #root;
  #readyAt = new WeakMap();
  #press = {};
  #lastTap;
  #releaseTimer;

  constructor(root, { onRelease, onMiss }) {
    Object.assign(this, { onRelease, onMiss });
    this.#root = root;
    const on = (type, listener) => root.addEventListener(type, listener, { capture: true });
    on("pointerdown", (event) => this.#pointerDown(event));
    on("pointerup", () => this.#releaseIn(CLICK_AFTER_RELEASE_MS));
    on("pointercancel", () => this.#releaseIn(0));
    on("keydown", ({ key, target }) => {
      this.#lastTap = null;
      if (key === " " && target.matches("button")) this.#hold();
    });
    on("input", ({ inputType }) => inputType && (this.#lastTap = null));
    on("click", (event) => this.#click(event));
  }

  // Runs `change`. Controls that it brings in or moves, or with `all` every one, wait a moment.
  watch(change, all = false) {
    const before = new Map();
    for (const place of this.#places()) {
      before.set(place.name, [...(before.get(place.name) ?? []), place]);
    }
    change();
    for (const { control, name, x, y } of this.#places()) {
      const same = before.get(name)?.find((old) => Math.hypot(old.x - x, old.y - y) < MOVED_PIXELS);
      const readyAt = same && !all ? this.#readyAt.get(same.control) : performance.now() + REACTION_MS;
      if (readyAt > performance.now()) this.#delay(control, readyAt);
    }
  }

  #places() {
    return [...this.#root.querySelectorAll(CONTROLS)].map((control) => {
      const { x, y } = control.getBoundingClientRect();
      return { control, name: controlName(control), x, y };
    });
  }

  #delay(control, readyAt) {
    if (this.#readyAt.get(control) === readyAt) return;
    this.#readyAt.set(control, readyAt);
    control.toggleAttribute("data-fresh", true);
    const end = () => this.#readyAt.get(control) === readyAt && control.removeAttribute("data-fresh");
    setTimeout(end, readyAt - performance.now());
  }

  #pointerDown(event) {
    const last = this.#lastTap;
    const control = event.target.closest(CONTROLS);
    const isRepeat =
      last &&
      event.timeStamp - last.time < DOUBLE_TAP_MS &&
      Math.hypot(event.clientX - last.x, event.clientY - last.y) < DOUBLE_TAP_PIXELS;
    const isStepper = control?.type === "button" && control === last?.control;
    const isEarly = !control && this.#isOverFreshControl(event);
    this.#press = { control, isEarly, isRepeat: isRepeat && !isStepper };
    if (control) this.#hold();
  }

  #isOverFreshControl({ clientX, clientY }) {
    return [...this.#root.querySelectorAll("[data-fresh]")].some((control) => {
      const { left, right, top, bottom } = control.getBoundingClientRect();
      return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
    });
  }

  #click(event) {
    this.#releaseIn(0);
    if (!event.detail) return; // From a key or a screen reader, which aim at no place.
    const { control, isEarly, isRepeat } = this.#press;
    this.#press = { control };
    this.#lastTap = { control, time: event.timeStamp, x: event.clientX, y: event.clientY };
    if (isEarly && !isRepeat) this.onMiss();
    const target = event.target.closest(CONTROLS);
    if (target && (isEarly || isRepeat || target.matches("[data-fresh]"))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  #hold() {
    this.isPressed = true;
    this.#releaseIn(LONGEST_PRESS_MS);
  }

  #releaseIn(milliseconds) {
    if (!this.isPressed) return;
    clearTimeout(this.#releaseTimer);
    this.#releaseTimer = setTimeout(() => {
      this.isPressed = false;
      this.onRelease();
    }, milliseconds);
  }
}
