// Lets a browser consent only if it can play. Written in ES5, which every browser can read.
// What is asked for here came with Safari 15.4, Chrome 108 and Firefox 121.

(function () {
  function canPlay() {
    // Pages keep drafts and unsent moves there. It throws where storage is blocked.
    localStorage.setItem("check", "yes");
    localStorage.removeItem("check");
    return (
      navigator.cookieEnabled &&
      window.WebSocket &&
      window.customElements &&
      "submitter" in SubmitEvent.prototype &&
      CSS.supports("selector(:has(*))") &&
      CSS.supports("height", "1dvh")
    );
  }

  try {
    if (canPlay()) document.documentElement.className += " can-play";
  } catch (error) {
    // The page goes on saying that this browser can't play.
  }
})();
