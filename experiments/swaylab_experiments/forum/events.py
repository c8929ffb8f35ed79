"""What happens in the forum."""

from typing import ClassVar, Literal

from swaylab.engine.events import Event, SeenBy, Typed
from swaylab_experiments.forum.settings import Ranking

Phase = Literal["first", "free", "revote"]
Action = Literal["hide", "show", "lock", "unlock"]


class Private(Event):
    seen_by: ClassVar[SeenBy] = "actor"
    aliases = {"voter": "participant", "time": "seconds"}

    seat: int
    """The person's number in this forum, which others see as their name."""


class Entered(Private):
    table = "voters"

    ranking: Ranking
    """How replies were ordered for them."""
    show_tallies: bool
    """Whether they saw replies' scores."""


class Posted(Event):
    table = "posts"
    shared = True
    aliases = {"author": "participant", "time": "seconds"}

    post: int
    """The post's id in this forum. Seed posts come first, in the order of their file."""
    parent: int | None
    """The post that it replies to; blank for a thread's root."""
    text: Typed
    """The text as typed; blank if its author withdrew."""
    seat: int | None
    """The author's number in this forum; blank for a seed post."""
    held: bool
    """Whether it needed approval before others saw it. See moderation.csv."""


class Voted(Private):
    table = "votes"

    post: int
    """The post, as in posts.csv. Every vote ever cast has a row, so take the latest."""
    vote: Literal[1, -1, 0]
    """1 is up, -1 is down, and 0 clears an earlier vote."""
    phase: Phase
    """`first` (on a root, before replies; it fixes the camp), `revote` (asked again) or `free`."""


class Shown(Private):
    table = "exposures"

    post: int
    """The root of the thread."""
    reply: int
    """The reply that was put on their page. readings.csv says for how long it was in view."""
    position: int
    """Its place among the replies on the page at that moment, from 1."""
    camp: int
    """Their first vote on the root: 1 up, -1 down."""
    score: int | None
    """The score shown with it, before their own vote; blank if tallies were hidden."""


class Read(Private):
    table = "readings"
    seen_by = "nobody"

    reply: int
    """The reply. It can have several rows, which add up."""
    seconds_in_view: float
    """Seconds for which it was on the screen of a visible tab, as the browser reported."""


class Moved(Private):
    """Someone opened a thread, its re-vote or the list of threads, or looked for new replies."""

    thread: int | None
    revoting: bool = False
    seen: int = 0
    """How many of the thread's replies had been published by then."""


class Highlighted(Private):
    """Replies were marked on someone's page: the new ones that they asked for, or their own."""

    replies: tuple[int, ...]


class Reported(Private):
    table = "reports"

    post: int
    """The post that they reported to the experimenters. See also undone_reports.csv."""


class ReportUndone(Private):
    table = "undone_reports"

    post: int
    """The post whose report they took back."""


class Moderated(Event):
    table = "moderation"
    aliases = {"time": "seconds"}

    post: int
    """The post, or for `lock` and `unlock` the thread's root."""
    action: Action
    """`hide`, `show` (which also approves, and dismisses reports), `lock` or `unlock`."""


class SignedOff(Private):
    pass


EVENTS = (
    Entered,
    Posted,
    Voted,
    Shown,
    Read,
    Moved,
    Highlighted,
    Reported,
    ReportUndone,
    Moderated,
    SignedOff,
)
