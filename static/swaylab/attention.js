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

let hiddenTime = 0;
let hiddenSince = document.hidden ? performance.now() : null;

function countHiddenTime() {
  if (hiddenSince !== null) hiddenTime += performance.now() - hiddenSince;
  hiddenSince = document.hidden ? performance.now() : null;
}

document.addEventListener("visibilitychange", countHiddenTime);

// The milliseconds for which the tab has been hidden since the last call.
export function takeHiddenTime() {
  countHiddenTime();
  const taken = Math.round(hiddenTime);
  hiddenTime = 0;
  return Math.min(taken, 99999999);
}
