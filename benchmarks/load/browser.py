"""The one client that both platforms get. It is lighter than the tests', to leave them the CPU."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import aiohttp
import orjson

T = TypeVar("T")
PATIENCE = 120


class Page(NamedTuple):
    path: str
    html: str


class Browser:
    def __init__(self, url: str) -> None:
        self.url = url
        self.http = aiohttp.ClientSession(
            url,
            cookie_jar=aiohttp.CookieJar(unsafe=True),  # That is, it takes cookies from loopback.
            timeout=aiohttp.ClientTimeout(PATIENCE),
            connector=aiohttp.TCPConnector(keepalive_timeout=1),
            raise_for_status=True,
        )
        self.readers: dict[aiohttp.ClientWebSocketResponse, asyncio.Task[None]] = {}

    async def load(self, path: str, form: dict[str, Any] | None = None, **options: Any) -> Page:
        """Get a page, or post a form to it, and follow redirects."""
        if form is not None:
            tokens = (c.value for c in self.http.cookie_jar if c.key == "swaylab_csrf")
            options["data"] = form | {"csrfmiddlewaretoken": next(tokens, "")}
        method = "GET" if form is None else "POST"
        async with self.http.request(method, path, **options) as response:
            return Page(response.url.path, await response.text())

    async def connect(self, path: str, url: str = "") -> aiohttp.ClientWebSocketResponse:
        return await self.http.ws_connect(url + path, origin=url or self.url)

    def listen(
        self, socket: aiohttp.ClientWebSocketResponse, on_frame: Callable[[Any], Awaitable[None]]
    ) -> None:
        async def read() -> None:
            async for message in socket:
                await on_frame(orjson.loads(message.data))

        self.readers[socket] = asyncio.create_task(read())

    async def hang_up(self) -> None:
        while self.readers:
            socket, reader = self.readers.popitem()
            await socket.close()
            await reader

    async def close(self) -> None:
        for reader in self.readers.values():
            reader.cancel()
        await self.http.close()


async def in_turns(work: Iterable[Awaitable[T]], at_once: int) -> list[T]:
    turns = asyncio.Semaphore(at_once)

    async def take_turn(item: Awaitable[T]) -> T:
        async with turns:
            return await item

    return await asyncio.gather(*map(take_turn, work))
