// Scrolls to something that a person has just asked for, once for each `key`: its region may be
// drawn again while they read elsewhere.

const shown = new Set();

class BringIntoView extends HTMLElement {
  connectedCallback() {
    const key = this.getAttribute("key");
    if (shown.has(key)) return;
    // After the page has put its scroll position back, as it does whenever it draws.
    requestAnimationFrame(() => {
      if (!this.isConnected) return;
      shown.add(key);
      this.tabIndex = -1;
      this.focus({ preventScroll: true });
      this.scrollIntoView();
    });
  }
}

customElements.define("bring-into-view", BringIntoView);
