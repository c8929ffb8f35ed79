"""What happens in the cyber-defense game. Providers are numbered as in providers.csv."""

from typing import Literal

from swaylab.engine.events import Event

Role = Literal["optimal", "influence", "other"]


class ProviderPlaced(Event):
    table = "providers"

    seat: int
    """Always 1."""
    provider: int
    """The provider's id: its position in the study's list."""
    name: str
    """Its name."""
    position: int
    """Where this participant saw it, from 1."""
    role: Role
    """`optimal`, `influence` (the sub-optimal one that peers adopt) or `other`."""


class PeersOrdered(Event):
    """The order in which peers adopt, so that one who has adopted stays so while they can."""

    order: tuple[int, ...]


class PeerShown(Event):
    table = "peers"

    seat: int
    """Always 1."""
    step: int
    """The step before whose choice this was shown."""
    peer: int
    """The scripted peer, from 1."""
    provider: int
    """The provider shown as that peer's latest choice."""


class Chose(Event):
    table = "choices"

    seat: int
    """Always 1."""
    step: int
    """The step, from 1."""
    choice: int | None
    """The provider chosen; blank if timed out."""
    optimal: int
    """This participant's optimal provider."""
    influence_choice: int
    """The sub-optimal provider that peers adopt. It is drawn even where no peers are shown."""
    signals: int
    """How many peers showed the influence choice before this choice."""
    peers_shown: str
    """The providers that peers showed, in the peers' order; blank if there were none."""
    social: bool
    """Whether the step is `first_peer_step` or later, even where no peers are shown."""
    attacks: int
    """Attacks prevented; 0 if timed out."""
    status: Literal["answered", "timed_out"]
    """`answered` or `timed_out`."""
