"""Telling other servers through Redis that a room has moved. A lost one costs only a second."""

import asyncio
import logging
from collections.abc import Callable

import orjson
from redis.asyncio import Redis
from redis.exceptions import RedisError

CHANNEL = "swaylab.rooms"
logger = logging.getLogger(__name__)


class Notifications:
    def __init__(self, url: str, on_notification: Callable[[int, int], None]) -> None:
        self._redis = Redis.from_url(url)
        self.is_connected = False
        self._on_notification = on_notification
        self._unsent: dict[int, int] = {}
        self._wake = asyncio.Event()

    def tell(self, room_id: int, seq: int) -> None:
        self._unsent[room_id] = seq
        self._wake.set()

    async def run(self) -> None:
        try:
            while True:
                try:
                    async with asyncio.TaskGroup() as tasks:
                        tasks.create_task(self._publish())
                        tasks.create_task(self._listen())
                except* (RedisError, OSError) as errors:
                    self.is_connected = False
                    logger.warning("Redis is unreachable; retrying: %s", errors.exceptions[0])
                await asyncio.sleep(2)
        finally:
            await self._redis.aclose()

    async def _publish(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            notifications, self._unsent = self._unsent, {}
            await self._redis.publish(CHANNEL, orjson.dumps(list(notifications.items())))

    async def _listen(self) -> None:
        async with self._redis.pubsub(ignore_subscribe_messages=True) as feed:
            await feed.subscribe(CHANNEL)
            self.is_connected = True
            while True:
                # Waiting in short spells stays under the client's socket timeout.
                if message := await feed.get_message(timeout=1):
                    for room_id, seq in orjson.loads(message["data"]):
                        self._on_notification(room_id, seq)
