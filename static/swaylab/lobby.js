// Keeps someone who waits for a team within reach. The game replaces the lobby without leaving the
// page, so this goes on through the game.

import { prepareSound } from "./attention.js";

let lock;

// A browser drops the lock whenever the page is hidden. It may refuse one until the next tap, or
// to save its battery.
async function keepScreenOn() {
  if (document.hidden || (lock && !lock.released)) return;
  lock = await navigator.wakeLock?.request("screen").catch(() => null);
}

document.addEventListener("visibilitychange", keepScreenOn);
addEventListener("click", keepScreenOn);
keepScreenOn();
prepareSound();
