// The server's time. The browser's own clock is never read, because it may be wrong.

let offset = -Infinity;

export function resetClock() {
  offset = -Infinity;
}

// A frame can only be late, so the largest offset seen is the truest.
export function noteServerTime(seconds) {
  offset = Math.max(offset, seconds - performance.now() / 1000);
}

class CountDown extends HTMLElement {
  connectedCallback() {
    this.timer = setInterval(() => this.draw(), 200);
    this.draw();
  }

  disconnectedCallback() {
    clearInterval(this.timer);
  }

  draw() {
    if (offset === -Infinity) return;
    const duration = Number(this.getAttribute("duration"));
    const now = offset + performance.now() / 1000;
    const left = Math.min(duration, Math.max(0, this.getAttribute("deadline") - now));
    this.left = left;
    const seconds = Math.ceil(left);
    const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
    const two = (number) => String(number).padStart(2, "0");
    const text = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
    if (this.textContent !== text) this.textContent = text;
    this.style.setProperty("--left", left / duration);
    this.classList.toggle("urgent", left <= 10 && duration > 15);
  }
}

customElements.define("count-down", CountDown);
