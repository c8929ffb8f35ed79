"""Daphne, with a short way out for text frames. Its own costs more than playing the game does."""

from struct import pack
from typing import Any

from daphne.server import Server  # Installs Twisted's asyncio reactor, so it comes early.
from daphne.ws_protocol import WebSocketFactory, WebSocketProtocol

__all__ = ["Server"]
WHOLE_TEXT = 0x81
LONGEST = 0xFFFF
"""The most bytes that a frame with a length of two bytes can hold (RFC 6455, section 5.2)."""


def text_frame(payload: bytes) -> bytes:
    if (size := len(payload)) < 126:
        return pack("!BB", WHOLE_TEXT, size) + payload
    return pack("!BBH", WHOLE_TEXT, 126, size) + payload


class DirectProtocol(WebSocketProtocol):  # type: ignore[misc]
    def serverSend(self, content: Any, binary: bool = False) -> None:
        """Twisted would buffer the frame, and ask the system whether the socket can take it."""
        transport = self.transport
        is_clear = self.state == self.STATE_OPEN and not (
            transport.dataBuffer or transport._tempDataLen
        )
        if binary or not is_clear or len(payload := content.encode()) > LONGEST:
            super().serverSend(content, binary)
            return
        sent = transport.writeSomeData(frame := text_frame(payload))
        if sent != len(frame):  # Twisted takes over the rest, or the error.
            transport.write(frame[sent:] if isinstance(sent, int) else frame)

    def dataReceived(self, data: bytes) -> None:
        self._dataReceived(data)  # Autobahn would first colour a line for a log that is off.


WebSocketFactory.protocol = DirectProtocol
