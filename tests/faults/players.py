"""A participant who keeps a connection by the rules of connection.js, and never reloads."""

import asyncio
import itertools
import json
from contextlib import suppress

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

SILENCE_SECONDS, REPLY_SECONDS = 25, 6
MOST_UNANSWERED = 20


class Player:
    def __init__(self, path, room, seat, urls, rng):
        self.path, self.room, self.seat, self.urls, self.rng = path, room, seat, urls, rng
        self.step, self.regions, self.lines = None, {}, []
        self.sent, self.pending, self.refusals = {}, {}, {}
        """By id: every command, the unanswered ones, and each answer, which is None for yes."""
        self.socket = self.url = self.watchdog = None
        self.is_reading = True
        self.failures = 0

    async def stay_connected(self):
        """Neighbouring seats prefer different servers. As a proxy would, they try the other."""
        while True:
            for url in self.urls[:: 1 if self.seat % 2 else -1]:
                with suppress(OSError, WebSocketException):
                    await self._converse(url)
                    break
            await asyncio.sleep(min(1.5, 0.15 * 2**self.failures) * (0.5 + self.rng.random()))
            self.failures = min(self.failures + 1, 10)

    async def _converse(self, url):
        address = f"{url.replace('http', 'ws')}{self.path}socket/?lines={len(self.lines)}"
        socket = await connect(address, origin=url, proxy=None, ping_interval=None)
        try:
            with suppress(OSError, WebSocketException):
                async with asyncio.timeout(None) as self.watchdog:
                    self.socket, self.url = socket, url
                    self.watch()
                    for command in list(self.pending.values()):
                        await socket.send(json.dumps(command))
                    async for text in socket:
                        await self._receive(json.loads(text))
        finally:
            self.socket = None
            socket.transport.abort()

    async def _receive(self, frame):
        for reply in frame.get("replies", ()):
            if self.pending.pop(reply["id"], None):
                self.refusals[reply["id"]] = reply["refusal"]
        if "names" in frame:
            self.regions = {name: self.regions.get(name, "") for name in frame["names"]}
        self.step = frame.get("step", self.step)
        self.regions |= frame.get("regions", {})
        self.lines += frame.get("lines", ())
        if frame.keys() & {"replies", "ping"}:
            self.failures = 0
        self.watch()
        if frame.get("ping"):
            await self.socket.send("pong")

    def watch(self):
        if self.socket and not self.watchdog.expired():
            patience = REPLY_SECONDS if self.pending else SILENCE_SECONDS
            now = asyncio.get_running_loop().time()
            self.watchdog.reschedule(now + patience if self.is_reading else None)

    async def play(self, is_on, pause):
        """Chat and change picks, whether or not the last move was answered."""
        for number in itertools.count():
            await asyncio.sleep(self.rng.uniform(0, 2 * pause))
            await is_on.wait()
            if len(self.pending) >= MOST_UNANSWERED and self.is_reading:
                continue
            name = f"{self.room}.{self.seat}.{number}"
            say = {"do": "say", "text": f"Line {name}"}
            pick = {"do": "pick", "choice": self.rng.choice("ABCD")}
            await self.send({"id": name, "step": self.step} | self.rng.choice([say, pick]))

    async def send(self, command):
        self.sent[command["id"]] = self.pending[command["id"]] = command
        if len(self.pending) == 1:
            self.watch()
        if self.socket:
            with suppress(WebSocketException):
                await self.socket.send(json.dumps(command))

    def hang_up(self):
        if self.socket:
            self.socket.transport.abort()

    def read(self, is_reading):
        self.is_reading = is_reading
        if self.socket:
            transport = self.socket.transport
            transport.resume_reading() if is_reading else transport.pause_reading()
        self.watch()

    @property
    def page(self):
        return self.step, {name: html for name, html in self.regions.items() if html}, self.lines
