class ChatBox extends HTMLElement {
  #following = true;

  connectedCallback() {
    this.addEventListener("keydown", (event) => {
      // This Enter confirms a word in an input method. Safari says so only by the key code.
      const composing = event.isComposing || event.keyCode === 229;
      if (event.key === "Enter" && composing) event.preventDefault();
    });
    this.addEventListener("submit", (event) => this.#send(event));
    this.log = this.querySelector("[role=log]");
    let top = 0;
    this.log.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.log;
      if (scrollHeight - scrollTop - clientHeight < 30) this.#following = true;
      else if (scrollTop < top) this.#following = false;
      top = scrollTop;
    });
    new ResizeObserver(() => this.#follow()).observe(this.log);
  }

  get count() {
    return this.querySelector("ol").childElementCount;
  }

  add(lines) {
    this.querySelector("ol").insertAdjacentHTML("beforeend", lines.join(""));
    this.#follow();
  }

  #follow() {
    if (this.#following) this.log.scrollTop = this.log.scrollHeight;
  }

  // The box empties at once, so that typing can go on, and gets its text back after a refusal.
  async #send(event) {
    event.preventDefault();
    event.stopPropagation();
    const text = event.target.elements.text.value;
    if (!text.trim()) return;
    const page = this.closest("live-page");
    const write = (form, value) => {
      form.elements.text.value = value;
      page.keep(form);
    };
    write(event.target, "");
    this.#following = true;
    if (await page.command({ do: "say", text })) {
      const form = this.querySelector("form") ?? event.target;
      write(form, `${text} ${form.elements.text.value}`.trim());
    }
  }
}

customElements.define("chat-box", ChatBox);
