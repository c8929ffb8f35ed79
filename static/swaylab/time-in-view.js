// Reports for how long each [data-watch] inside it has been on the screen of a visible tab.

const TICK_MS = 250;
const REPORT_TICKS = 60;

class TimeInView extends HTMLElement {
  #seconds = {};

  connectedCallback() {
    let ticks = 0;
    this.timer = setInterval(() => {
      if (!document.hidden) this.#count();
      if (++ticks % REPORT_TICKS === 0) this.#report();
    }, TICK_MS);
    // Before the command that may take the reader elsewhere, and before the tab may be closed.
    this.addEventListener("submit", ({ target }) => target.matches("[data-repeatable]") || this.#report());
    document.addEventListener("visibilitychange", () => this.isConnected && this.#report());
  }

  disconnectedCallback() {
    clearInterval(this.timer);
  }

  // In view means half of it, or half of the screen if it is taller.
  #count() {
    for (const element of this.querySelectorAll("[data-watch]")) {
      const { top, bottom, height } = element.getBoundingClientRect();
      const visible = Math.min(bottom, innerHeight) - Math.max(top, 0);
      if (visible <= Math.min(height, innerHeight) / 2) continue;
      const { watch } = element.dataset;
      this.#seconds[watch] = (this.#seconds[watch] ?? 0) + TICK_MS / 1000;
    }
  }

  #report() {
    const seconds = this.#seconds;
    this.#seconds = {};
    if (Object.keys(seconds).length) this.closest("live-page").send({ do: this.getAttribute("command"), seconds });
  }
}

customElements.define("time-in-view", TimeInView);
