// A socket that comes back by itself, and resends each command until the server has answered it.

import { takeHiddenTime } from "./attention.js";
import { noteServerTime, resetClock } from "./clock.js";

const SILENCE_MS = 25000; // The server pings every 10 s.
const REPLY_MS = 6000;

export class Connection {
  #socket;
  #pending = [];
  #watchdog;
  #retry;
  #failures = 0;

  constructor({ url, onFrame, onOnline }) {
    Object.assign(this, { url, onFrame, onOnline });
    this.#open();
  }

  // Resolves with the words of the server's refusal, or null once the command is committed.
  send(command) {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const text = JSON.stringify({ ...command, id });
    return new Promise((resolve) => {
      this.#pending.push({ id, text, resolve });
      if (this.#socket?.readyState !== WebSocket.OPEN) return;
      this.#socket.send(text);
      if (this.#pending.length === 1) this.#watch();
    });
  }

  close() {
    clearTimeout(this.#watchdog);
    clearTimeout(this.#retry);
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #open() {
    const socket = (this.#socket = new WebSocket(this.url()));
    socket.onopen = () => {
      resetClock();
      for (const { text } of this.#pending) socket.send(text);
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.#reconnect();
    this.#watch();
  }

  #receive(frame) {
    noteServerTime(frame.now);
    if (frame.ping) this.#socket.send(`pong ${takeHiddenTime()}`);
    for (const { id, refusal } of frame.replies ?? []) {
      // Replies come in order. One to a frame that the server could not read has no id.
      if (id === null || id === this.#pending[0]?.id) this.#pending.shift()?.resolve(refusal);
    }
    if (frame.regions) this.onOnline(true);
    if (frame.replies || frame.ping) this.#failures = 0;
    this.#watch();
    this.onFrame(frame);
  }

  // A dead network often closes nothing, so silence counts as a close.
  #watch() {
    clearTimeout(this.#watchdog);
    const patience = this.#pending.length ? REPLY_MS : SILENCE_MS;
    this.#watchdog = setTimeout(() => this.#reconnect(), patience);
  }

  #reconnect() {
    this.close();
    this.onOnline(false);
    const delay = Math.min(1500, 150 * 2 ** this.#failures++) * (0.5 + Math.random());
    this.#retry = setTimeout(() => this.#open(), delay);
  }
}
