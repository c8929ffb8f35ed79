// Shows how many chips are left, and keeps its form from being sent at another total.

class ChipTotal extends HTMLElement {
  connectedCallback() {
    this.form = this.closest("form");
    this.inputs = [...this.querySelectorAll("input")];
    this.form.addEventListener("input", () => this.#draw());
    this.form.addEventListener("change", () => this.#draw());
    this.form.addEventListener("formdata", ({ formData }) => {
      if (this.left) return;
      for (const input of this.inputs) formData.set(input.name, Number(input.value));
    });
    this.addEventListener("click", ({ target }) => target.dataset.add && this.#add(target));
    this.#draw();
  }

  get left() {
    const given = this.inputs.reduce((sum, input) => sum + Number(input.value), 0);
    return Math.round(this.getAttribute("total") - given);
  }

  #add(button) {
    const input = button.parentElement.querySelector("input");
    const change = Math.min(button.dataset.add, Math.max(0, this.left));
    input.value = Math.max(0, Math.round(input.value) + change);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // What is wrong with one of the numbers, whatever their sum.
  #fault() {
    const numbers = this.inputs.map((input) => (input.validity.badInput ? NaN : Number(input.value)));
    if (numbers.some((number) => number < 0)) return this.dataset.negative;
    return numbers.every(Number.isInteger) ? null : this.dataset.fraction;
  }

  #draw() {
    const { left, dataset } = this;
    const fault = this.#fault();
    const count = `${left > 0 ? dataset.left : dataset.over} ${Math.abs(left)}`;
    const output = this.querySelector("output");
    output.value = fault ?? (left ? count : dataset.exact);
    output.className = fault || left < 0 ? "bad" : left === 0 ? "good" : "";
    const isSkipped = this.hasAttribute("optional") && left === Number(this.getAttribute("total"));
    this.toggleAttribute("unfinished", Boolean(fault) || (left !== 0 && !isSkipped));
    if (!this.form.dataset.command) return; // A long page's button is too far from the reason.
    this.form.querySelector("button:not([type=button])").disabled = !!this.form.querySelector("[unfinished]");
  }
}

customElements.define("chip-total", ChipTotal);
