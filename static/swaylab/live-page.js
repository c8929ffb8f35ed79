// A page of named regions that the server redraws. A form[data-command] sends its fields as that
// command. No rule of any game is known here.

import { chime, flagTab } from "./attention.js";
import "./bring-into-view.js";
import "./chat-box.js";
import "./chip-total.js";
import { Connection } from "./connection.js";
import { restoreDrafts, saveDraft } from "./drafts.js";
import "./time-in-view.js";

class LivePage extends HTMLElement {
  #regions = {};
  #step;
  #stepAt = 0;
  #refusalTimer;

  connectedCallback() {
    this.chat = this.querySelector("chat-box");
    const address = `${location.origin.replace("http", "ws")}${location.pathname}socket/`;
    const room = this.dataset.room ?? ""; // For a proxy, which can keep a room on one server.
    this.connection = new Connection({
      url: () => `${address}?room=${room}&lines=${this.chat?.count ?? 0}`,
      onFrame: (frame) => this.#receive(frame),
      onOnline: (online) => (this.#notice("offline").hidden = online),
    });
    this.addEventListener("submit", (event) => this.#submit(event));
    this.addEventListener("input", ({ target }) => this.keep(target.form));
    this.addEventListener("click", (event) => {
      // The first click of a double-click can end a stage. The second must not act in the next.
      if (event.detail > 1 && performance.now() - this.#stepAt < 600) event.preventDefault();
      if (event.target.matches("[data-chime]")) chime();
      if (event.target.matches("[data-clear]")) this.#clear(event.target.closest("fieldset"));
    });
  }

  disconnectedCallback() {
    this.connection.close();
  }

  keep(form) {
    saveDraft(form, this.#step);
  }

  send(fields) {
    return this.connection.send({ ...fields, step: this.#step });
  }

  // Like send, but a refusal is shown.
  async command(fields) {
    const refusal = await this.send(fields);
    const notice = this.#notice("refusal");
    notice.textContent = refusal;
    notice.hidden = !refusal;
    clearTimeout(this.#refusalTimer);
    this.#refusalTimer = setTimeout(() => (notice.hidden = true), 6000);
    return refusal;
  }

  async #submit(event) {
    const form = event.target;
    if (!form.dataset.command) return;
    event.preventDefault();
    if (form.ariaBusy && !form.matches("[data-repeatable]")) return;
    const fields = { do: form.dataset.command };
    for (const [name, value] of new FormData(form, event.submitter)) {
      const [field, key] = name.split("."); // "chips.2" is sent as {chips: {2: …}}.
      if (value !== "") fields[field] = key ? { ...fields[field], [key]: value } : value;
    }
    form.ariaBusy = "true";
    const refusal = await this.command(fields);
    form.ariaBusy = null;
    if (!refusal && form.matches("[data-reset]")) this.#reset(form.dataset.draft);
  }

  // By name, because the form may have been drawn anew, with its draft, since it was sent.
  #reset(draft) {
    const form = this.querySelector(`form[data-draft="${draft}"]`);
    if (!form) return;
    form.reset();
    this.keep(form);
    const details = form.closest("details");
    details?.removeAttribute("open");
    details?.querySelector("summary").focus({ preventScroll: true });
  }

  #clear(fieldset) {
    for (const input of fieldset.querySelectorAll(":checked")) input.checked = false;
    this.keep(fieldset.form);
  }

  #receive(frame) {
    if (frame.replaced) {
      this.connection.close();
      this.#notice("replaced").hidden = false;
    } else if (frame.status && frame.status !== this.getAttribute("status")) {
      this.connection.close();
      this.#moveOn(frame.status === "playing" && this.dataset.starting);
    } else {
      if (frame.regions) this.#draw(frame.step, { ...this.#gone(frame.names), ...frame.regions });
      if (frame.lines) this.chat.add(frame.lines);
    }
  }

  // A connection's first regions come with the names of all. Others went while it was down.
  #gone(names) {
    const gone = Object.keys(this.#regions).filter((name) => names && !names.includes(name));
    return Object.fromEntries(gone.map((name) => [name, ""]));
  }

  #draw(step, regions) {
    const isNewStep = step !== this.#step;
    const focused = document.activeElement;
    const heading = this.querySelector("h1")?.textContent;
    this.#step = step;
    for (const [name, html] of Object.entries(regions)) {
      // After a reconnection most regions are as they were, and keep their focus and their input.
      if (html === this.#regions[name] && !(isNewStep && name === "task")) delete regions[name];
    }
    Object.assign(this.#regions, regions);
    const top = scrollY;
    for (const name in regions) {
      const slot = this.querySelector(`[data-region="${name}"]`);
      if (slot) this.#fill(slot);
    }
    if (scrollY !== top) scrollTo(0, top);
    if (!focused.isConnected) {
      const twin = !isNewStep && document.getElementById(focused.id);
      (twin || this.querySelector("[data-region=task]"))?.focus({ preventScroll: true });
    }
    if (isNewStep) {
      this.#stepAt = performance.now();
      this.#notice("stage").textContent = this.querySelector("[data-stage-title]")?.textContent;
    }
    if (isNewStep || heading !== this.querySelector("h1")?.textContent) scrollTo(0, 0);
  }

  #fill(slot) {
    slot.innerHTML = this.#regions[slot.dataset.region] ?? "";
    for (const inner of slot.querySelectorAll("[data-region]")) this.#fill(inner);
    restoreDrafts(slot, this.#step);
  }

  // The next page replaces this one in place, because leaving would cut the sound short.
  async #moveOn(isStart) {
    const response = await fetch(location.pathname).catch(() => null);
    const html = response?.ok && (await response.text().catch(() => null));
    if (!html) {
      this.#notice("offline").hidden = false;
      setTimeout(() => this.#moveOn(isStart), 1000);
      return;
    }
    const next = new DOMParser().parseFromString(html, "text/html");
    if (!next.querySelector("live-page")) return location.reload();
    document.title = next.title;
    document.body.replaceWith(document.importNode(next.body, true));
    document.querySelector("[tabindex='-1']")?.focus({ preventScroll: true });
    scrollTo(0, 0);
    if (isStart) {
      flagTab(this.dataset.starting);
      chime();
    }
  }

  #notice(name) {
    return this.querySelector(`[data-notice=${name}]`);
  }
}

customElements.define("live-page", LivePage);
