// Shows how many chips are left, and keeps its form from being sent at another total.

class ChipTotal extends HTMLElement {
  connectedCallback() {
    this.form = this.closest("form");
    this.inputs = [...this.querySelectorAll("input")];
    this.form.addEventListener("input", () => this.#draw());
    this.form.addEventListener("change", () => this.#draw());
    this.form.addEventListener("submit", () => {
      if (!this.left) for (const input of this.inputs) input.value ||= 0;
    });
    this.addEventListener("click", ({ target }) => target.dataset.add && this.#add(target));
    this.#draw();
  }

  get left() {
    return this.inputs.reduce((left, input) => left - input.value, this.getAttribute("total"));
  }

  #add(button) {
    const input = button.parentElement.querySelector("input");
    const change = Math.min(button.dataset.add, Math.max(0, this.left));
    input.value = Math.max(0, Number(input.value) + change);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  #draw() {
    const { left, dataset } = this;
    const output = this.querySelector("output");
    output.value = left ? `${left > 0 ? dataset.left : dataset.over} ${Math.abs(left)}` : dataset.exact;
    output.className = left < 0 ? "bad" : left === 0 ? "good" : "";
    const isSkipped = this.hasAttribute("optional") && left === Number(this.getAttribute("total"));
    this.toggleAttribute("unfinished", left !== 0 && !isSkipped);
    this.form.querySelector("button:not([type=button])").disabled = !!this.form.querySelector("[unfinished]");
  }
}

customElements.define("chip-total", ChipTotal);
