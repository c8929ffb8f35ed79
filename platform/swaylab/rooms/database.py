"""The threads through which a server reaches the database without blocking its event loop."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection, transaction

from swaylab.rooms import log

T = TypeVar("T")
ROWS_PER_COMMIT = 2000
Waiting = tuple[log.Append, "asyncio.Future[bool]"]


def _guarded(work: Callable[[], T]) -> T:
    """These threads keep their connections, so after an error they must get a fresh one."""
    try:
        if connection.connection is None and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                # A server that freezes or is cut off must not keep its locks from the others.
                cursor.execute("SET idle_in_transaction_session_timeout = '3s'")
        return work()
    except Error as error:
        _discard_connection(error)
        raise


def _discard_connection(error: Error) -> None:
    if pool := getattr(connection, "pool", None):
        if connection.connection:
            connection.connection.close()  # No page is to inherit its timeout.
        if isinstance(error, OperationalError):
            pool.drain()  # After a restart all are dead, and the pool would pause over each one.
    connection.close()


class Database:
    """One thread writes. Whatever arrives while it commits shares the next commit."""

    def __init__(self) -> None:
        self._appends: deque[Waiting] = deque()
        self._calls: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._wake = threading.Event()
        self._reader = ThreadPoolExecutor(1, "swaylab-reader")
        self._writer = threading.Thread(target=self._write, name="swaylab-writer", daemon=True)
        self._closing = False
        self._writer.start()

    def append(self, item: log.Append) -> "asyncio.Future[bool]":
        """Resolves after the commit: True, or False if another server had taken the seq."""
        future: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._appends.append((item, future))
        if len(self._appends) == 1:  # Later, so that all who act in this turn share the commit.
            future.get_loop().call_soon(self._wake.set)
        return future

    def write(self, work: Callable[[], T], *, urgent: bool = False) -> Future[T]:
        """Run `work` in a transaction of its own. On SQLite this beats contending for the lock."""
        future: Future[T] = Future()
        (self._calls.appendleft if urgent else self._calls.append)((work, future))
        self._wake.set()
        return future

    async def commit(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.write(work))

    async def read(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._reader.submit(_guarded, work))

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._writer.join()
        self._reader.submit(lambda: connection.close())
        self._reader.shutdown()

    def _write(self) -> None:
        while not self._closing:
            self._wake.wait()
            self._wake.clear()
            while self._appends or self._calls:  # Taking turns keeps joins from delaying play.
                if self._appends:
                    self._commit_appends()
                if self._calls:
                    self._commit_call()
        connection.close()

    def _commit_appends(self) -> None:
        batch, rows = [], 0
        while self._appends and rows < ROWS_PER_COMMIT:
            batch.append(waiting := self._appends.popleft())
            rows += len(waiting[0].entries)
        self._commit_batch(batch)

    def _commit_batch(self, batch: list[Waiting]) -> None:
        outcome: set[int] | Exception
        try:
            outcome = _guarded(partial(log.append, [item for item, _ in batch]))
        except Exception as error:
            outcome = error
        is_unavailable = isinstance(outcome, OperationalError | InterfaceError)
        if isinstance(outcome, Exception) and len(batch) > 1 and not is_unavailable:
            for waiting in batch:  # One room's writes are at fault, and must cost no other its own.
                self._commit_batch([waiting])
        else:
            batch[0][1].get_loop().call_soon_threadsafe(_resolve, batch, outcome)

    def _commit_call(self) -> None:
        work, future = self._calls.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(_guarded(transaction.atomic(work)))
            except Exception as error:
                future.set_exception(error)


def _resolve(batch: list[Waiting], outcome: set[int] | Exception) -> None:
    for item, future in batch:
        if future.cancelled():
            continue
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(item.room_id in outcome)


_shared: Database | None = None
_starting = threading.Lock()


def database() -> Database:
    """This process's threads, started on first use."""
    global _shared
    with _starting:
        _shared = _shared or Database()
        return _shared
