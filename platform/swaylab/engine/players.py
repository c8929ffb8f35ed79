"""Simulated players."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from swaylab.engine.commands import Command
from swaylab.engine.settings import Material
from swaylab.engine.state import View

Look = Callable[[], View]
Script = Iterator[float | Command]


class Player(ABC):
    """Stands in for a person: sees one seat's view and sends the commands that a browser would.

    The material stands in for what people know of the world before they arrive.
    """

    def __init__(self, settings: Any, material: Material, seat: int, rng: Random) -> None:
        self.settings = settings
        self.material = material
        self.seat = seat
        self.rng = rng
        self.translate: Callable[[str], str] = str
        """In a live room, this puts what they say to people into the study's language."""

    @abstractmethod
    def play(self, look: Look) -> Script:
        """Play one stage by yielding commands, and seconds to wait between them.

        The script is dropped when the stage ends, and it is not told of a refusal.
        """
