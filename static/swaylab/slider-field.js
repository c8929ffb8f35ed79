// A slider that has no value, and shows no handle, until it is moved. The number beside it is sent.

class SliderField extends HTMLElement {
  connectedCallback() {
    const [slider, number] = this.querySelectorAll("input");
    const follow = () => {
      const isNumber = /^\s*-?\d+\s*$/.test(number.value);
      this.toggleAttribute("untouched", !isNumber);
      if (isNumber) slider.value = number.value.trim();
    };
    for (const type of ["input", "click"]) {
      slider.addEventListener(type, () => {
        number.value = slider.value;
        number.dispatchEvent(new Event("input", { bubbles: true }));
      });
    }
    number.addEventListener("input", follow);
    number.form.addEventListener("change", follow);
    follow();
  }
}

customElements.define("slider-field", SliderField);
