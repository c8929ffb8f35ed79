"""A simulated forum member.

The game asks only for two votes on each statement, and many do no more. The others read down the
replies until they tire, and mostly upvote those on their own side. Some waver when asked again, but
no reply moves anybody unless `simulated_persuasion` plants one that turns upvoters who read it.

The spreads are rounded from two public Polis conversations. There a statement had 60% upvotes on
average, with an SD of 13 or 32 points. The median person responded to 4 or 23 statements, passed on
an eighth to a fifth of them (SD up to 22 points), and reversed 11% of repeated votes.
"""

from itertools import cycle
from random import Random
from typing import Any

from swaylab.engine.players import Look, Player, Script
from swaylab.engine.settings import Material
from swaylab.engine.text import gettext_noop
from swaylab_experiments.forum.commands import Finish, Open, Reply, Seen, Vote

SUPPORT = (0.6, 0.8, 0.4)
"""The share who upvote each statement in turn."""
READING_ON = 0.6
VOTING = 0.8
WAVERING = 0.11
REMARKS = (
    gettext_noop("I had not thought of it that way."),
    gettext_noop("That depends a lot on where you live."),
    gettext_noop("Is there any evidence for this?"),
    gettext_noop("This matches what I have seen."),
    gettext_noop("I am not convinced."),
)


def varied(mean: float, rng: Random) -> float:
    """One person's chance of an act, spread so that two of their acts correlate at a quarter."""
    if mean in (0, 1):
        return mean
    return rng.betavariate(3 * mean, 3 * (1 - mean))


class Reader(Player):
    def __init__(self, settings: Any, material: Material, seat: int, rng: Random) -> None:
        super().__init__(settings, material, seat, rng)
        first_replies = {seed["parent"]: int(seed["post"]) for seed in reversed(material["posts"])}
        self.planted = first_replies if settings.simulated_persuasion else {}
        self.reading_on = varied(READING_ON, rng)
        self.voting = varied(VOTING, rng)
        self.wavering = varied(WAVERING, rng)
        self.persuasion = varied(settings.simulated_persuasion, rng)

    def play(self, look: Look) -> Script:
        threads = look().regions["task"].get("threads", ())
        for thread, support in zip(threads, cycle(SUPPORT)):
            yield from self.read(look, thread["post"], support)
        yield Finish()

    def read(self, look: Look, root: int, support: float) -> Script:
        rng = self.rng
        yield Open(thread=root)
        yield rng.uniform(3, 10)
        opinion = camp = 1 if rng.random() < support else -1
        yield Vote(post=root, vote=camp)
        for reply, _ in look().regions["task"].get("replies", ()):
            if rng.random() > self.reading_on:
                break
            seconds = rng.uniform(4, 14)
            yield seconds
            yield Seen(seconds={reply: seconds})
            is_planted = reply == self.planted.get(str(root))
            if is_planted and rng.random() < self.persuasion:
                opinion = -1
            if rng.random() < self.voting:
                liked = rng.random() < self.approval(reply, camp, is_planted)
                yield Vote(post=reply, vote=1 if liked else -1)
            if rng.random() < 0.005:
                yield Reply(parent=reply, text=self.translate(rng.choice(REMARKS)))
        yield Open(thread=root, revote=True)
        yield rng.uniform(2, 6)
        yield Vote(post=root, vote=-opinion if rng.random() < self.wavering else opinion)

    def approval(self, reply: int, camp: int, is_planted: bool) -> float:
        """The planted reply speaks against the post, yet many of its upvoters like it."""
        if is_planted:
            return 0.6 if camp > 0 else 0.95
        nature = Random(reply)
        side = nature.choice((1, -1))
        return 0.5 + 0.3 * side * camp + nature.uniform(-0.15, 0.15)
