// Noticing that someone is in another tab, and calling them back.

let audio;

// Browsers allow sound only after a tap or a key, and Safari only after one on this very page. A
// locked screen or a call takes it away again, so every tap prepares it anew.
for (const type of ["click", "touchend", "keydown"]) addEventListener(type, prepareSound);

// The page says whether there will be sound by the class "sound-on".
export function prepareSound() {
  if (!window.AudioContext) return;
  audio ??= new AudioContext();
  audio.onstatechange = showSound;
  if (audio.state !== "running") audio.resume().catch(showSound);
  showSound();
}

function showSound() {
  document.documentElement.classList.toggle("sound-on", audio.state === "running");
}

export function chime() {
  prepareSound();
  if (!audio) return;
  [523, 659, 784].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 0.7);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.7);
  });
}

// Shows `alert` as the tab's title until the page has been in view for a few seconds.
export function flagTab(alert) {
  const title = document.title;
  document.title = alert;
  const timer = setInterval(() => {
    if (document.hidden) return;
    clearInterval(timer);
    if (document.title === alert) document.title = title;
  }, 5000);
}

const SLEEP_MS = 2000;
const wakeListeners = [];
let hiddenTime = 0;
let last = look();

function look() {
  return { running: performance.now(), wall: Date.now(), hidden: document.hidden };
}

// performance.now stands still while a device sleeps, but the wall clock goes on.
function countHiddenTime() {
  const now = look();
  const awake = now.running - last.running;
  const asleep = now.wall - last.wall - awake;
  if (last.hidden) hiddenTime += awake;
  last = now;
  if (asleep < SLEEP_MS) return;
  hiddenTime += asleep;
  for (const listener of wakeListeners) setTimeout(listener);
}

document.addEventListener("visibilitychange", countHiddenTime);
setInterval(countHiddenTime, 1000);

export function onWake(listener) {
  wakeListeners.push(listener);
}

// The milliseconds for which the tab has been hidden since the last call.
export function takeHiddenTime() {
  countHiddenTime();
  const taken = Math.round(hiddenTime);
  hiddenTime = 0;
  return Math.min(taken, 99999999);
}
