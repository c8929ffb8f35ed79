"""One browser's connection. It keeps what is still to be sent, never a growing queue of frames."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import orjson

from swaylab.engine.state import Line, Note
from swaylab.rooms.rendering import render_line, render_region

Receive = Callable[[], Awaitable[dict[str, Any]]]
Send = Callable[[dict[str, Any]], Awaitable[None]]

PONG = "pong"
PING_AFTER = 10.0
DROP_AFTER = 45.0
LINES_PER_FRAME = 100  # Keeps a long history under Daphne's limit of 1 MiB a message.
MAX_UNSENT_REPLIES = 500
TRY_AGAIN = 4000
"""The close code after which a browser reconnects and resends what was not acknowledged."""


class Socket:
    """A newer region replaces an unsent one, and chat is read from the room's own list."""

    def __init__(self, receive: Receive, send: Send, lines_held: int = 0) -> None:
        self._receive, self._send = receive, send
        self._frame: dict[str, Any] = {}
        self._shown: dict[str, bytes] = {}
        self._chat: Sequence[Line | Note] = ()
        self._lines_sent = self._lines = lines_held
        self._wake = asyncio.Event()
        self._closing = False
        self._heard_at = self._pinged_at = time.monotonic()

    def post(self, **fields: Any) -> None:
        self._frame.update(fields)
        self._wake.set()

    def show(self, step: int, regions: dict[str, bytes]) -> None:
        shown = self._shown
        changed = {name: render_region(r) for name, r in regions.items() if shown.get(name) != r}
        changed |= dict.fromkeys(shown.keys() - regions.keys(), "")
        if changed:
            self._shown = regions
            self.post(step=step, regions=self._frame.get("regions", {}) | changed)

    def show_chat(self, chat: Sequence[Line | Note]) -> None:
        """Send the lines that `chat` has now. Later ones are not yet committed."""
        self._chat, self._lines = chat, len(chat)
        if self._lines > self._lines_sent:
            self._wake.set()

    def reply(self, command_id: str | None, refusal: str | None = None) -> None:
        replies = self._frame.setdefault("replies", [])
        replies.append({"id": command_id, "refusal": refusal})
        self._wake.set()
        if len(replies) > MAX_UNSENT_REPLIES:
            self.close()

    def close(self) -> None:
        self._closing = True
        self._wake.set()

    def keep_alive(self) -> None:
        now = time.monotonic()
        if now - self._heard_at > DROP_AFTER:
            self.close()
        elif now - max(self._heard_at, self._pinged_at) > PING_AFTER:
            self._pinged_at = now
            self.post(ping=True)

    async def receive(self) -> str | None:
        """The browser's next frame, or None once the connection is over."""
        message = await self._receive()
        if message["type"] != "websocket.receive" or self._closing:
            return None
        self._heard_at = time.monotonic()
        return message.get("text") or ""

    async def pump(self) -> None:
        """Send frames until closed."""
        with suppress(OSError):  # How an ASGI server says that the browser has gone.
            while not self._closing:
                await self._wake.wait()
                self._wake.clear()
                await self._send({"type": "websocket.send", "text": self._next_frame()})
            await self._send({"type": "websocket.close", "code": TRY_AGAIN})

    def _next_frame(self) -> str:
        frame, self._frame = self._frame, {}
        if (start := self._lines_sent) < self._lines:
            self._lines_sent = min(self._lines, start + LINES_PER_FRAME)
            frame["lines"] = [render_line(line) for line in self._chat[start : self._lines_sent]]
            if self._lines_sent < self._lines:
                self._wake.set()
        frame["now"] = time.time()
        return orjson.dumps(frame).decode()
