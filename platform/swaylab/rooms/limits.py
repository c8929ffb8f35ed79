"""How much one seat may ask of the server."""

import time

MAX_FRAME_CHARACTERS = 16_384
MAX_ID_CHARACTERS = 40
SOCKETS_PER_SEAT = 5
BURST_SECONDS = 3


class Allowance:
    """A token bucket. Going on after it is empty runs up a debt."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._size = self._tokens = max(1, rate * BURST_SECONDS)
        self._time = time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        refilled = min(self._size, self._tokens + (now - self._time) * self._rate)
        self._tokens, self._time = max(refilled - 1, -self._size), now
        return self._tokens >= 0

    @property
    def is_flooded(self) -> bool:
        return self._tokens <= -self._size
