// "Are you still there?" Any tap, key or scroll is a reply, and so is one made shortly before.

import { chime, flagTab } from "./attention.js";

let activeAt = -Infinity;

for (const type of ["pointerdown", "keydown", "wheel", "click"]) {
  addEventListener(type, noteActivity, { capture: true, passive: true });
}

function noteActivity() {
  activeAt = performance.now();
  document.querySelector("live-page presence-prompt")?.reply();
}

class PresencePrompt extends HTMLElement {
  #hasReplied = false;

  connectedCallback() {
    // The player's last move came `seconds` ago or more, so this is something that they did since.
    if (performance.now() - activeAt < this.getAttribute("seconds") * 1000) {
      this.hidden = true;
      this.reply();
    } else if (document.hidden) {
      flagTab(this.querySelector("b").textContent);
      chime();
    }
  }

  reply() {
    if (this.#hasReplied) return;
    this.#hasReplied = true;
    this.closest("live-page").send({ do: "swaylab:here" });
  }
}

customElements.define("presence-prompt", PresencePrompt);
