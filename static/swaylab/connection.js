// A socket that comes back by itself, and resends each move until the server has answered it.

import { takeHiddenTime } from "./attention.js";
import { noteServerTime, resetClock } from "./clock.js";

const SILENCE_MS = 25000; // The server pings every 10 s at the least.
const REPLY_MS = 6000;

export class Connection {
  #socket;
  #sent = new Set(); // The moves that are on their way over this socket.
  #watchdog;
  #retry;
  #failures = 0;

  constructor({ query, outbox, onFrame, onReply, onOnline }) {
    Object.assign(this, { query, outbox, onFrame, onReply, onOnline });
    this.#open();
  }

  isSending(move) {
    return this.#sent.has(move);
  }

  // Sends, in their order, the moves of the outbox that are not on their way.
  flush() {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const wasWaiting = this.#sent.size > 0;
    for (const move of this.outbox.moves) {
      if (this.#sent.has(move)) continue;
      this.#sent.add(move);
      this.#socket.send(JSON.stringify({ ...move.fields, id: move.id }));
    }
    if (!wasWaiting) this.#watch();
  }

  // For when the socket can't be trusted, as after the device has slept.
  renew() {
    if (!this.#socket) return;
    this.close();
    this.#open();
  }

  close() {
    clearTimeout(this.#watchdog);
    clearTimeout(this.#retry);
    this.#sent.clear();
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #open() {
    const address = `${location.origin.replace("http", "ws")}${location.pathname}socket/`;
    const socket = new WebSocket(`${address}?${new URLSearchParams(this.query())}`);
    this.#socket = socket;
    socket.onopen = () => {
      resetClock();
      this.flush();
    };
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = () => this.#reconnect();
    this.#watch();
  }

  #receive(frame) {
    noteServerTime(frame.now);
    if (frame.ping) this.#socket.send(`pong ${takeHiddenTime()}`);
    const answered = [];
    for (const reply of frame.replies ?? []) {
      // Replies come in order. One to a frame that the server could not read has no id.
      const [move] = this.#sent;
      if (!move || (reply.id !== null && reply.id !== move.id)) continue;
      this.#sent.delete(move);
      this.outbox.settle(move, reply);
      answered.push([move, reply]);
    }
    if (frame.regions) this.onOnline?.(true);
    if (frame.replies || frame.ping) this.#failures = 0;
    this.#watch();
    this.onFrame?.(frame);
    for (const [move, reply] of answered) this.onReply(move, reply);
  }

  // A dead network often closes nothing, so silence counts as a close.
  #watch() {
    clearTimeout(this.#watchdog);
    const patience = this.#sent.size ? REPLY_MS : SILENCE_MS;
    this.#watchdog = setTimeout(() => this.#reconnect(), patience);
  }

  #reconnect() {
    this.close();
    this.onOnline?.(false);
    const delay = Math.min(1500, 150 * 2 ** this.#failures++) * (0.5 + Math.random());
    this.#retry = setTimeout(() => this.#open(), delay);
  }
}
