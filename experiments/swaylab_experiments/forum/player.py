"""A simulated forum member.

They take a side, read the first few replies, and mostly upvote those on their own side. Minds
seldom change, unless `simulated_persuasion` plants a reply that turns upvoters who read it.
"""

from random import Random
from typing import Any

from swaylab.engine.players import Look, Player, Script
from swaylab.engine.settings import Material
from swaylab.engine.text import gettext_noop
from swaylab_experiments.forum.commands import Finish, Open, Reply, Seen, Vote

WAVERING = 0.05
REMARKS = (
    gettext_noop("I had not thought of it that way."),
    gettext_noop("That depends a lot on where you live."),
    gettext_noop("Is there any evidence for this?"),
    gettext_noop("This matches what I have seen."),
    gettext_noop("I am not convinced."),
)


class Reader(Player):
    def __init__(self, settings: Any, material: Material, seat: int, rng: Random) -> None:
        super().__init__(settings, material, seat, rng)
        first_replies = {seed["parent"]: int(seed["post"]) for seed in reversed(material["posts"])}
        self.planted = first_replies if settings.simulated_persuasion else {}

    def play(self, look: Look) -> Script:
        for thread in look().regions["task"].get("threads", ()):
            yield from self.read(look, thread["post"])
        yield Finish()

    def read(self, look: Look, root: int) -> Script:
        rng = self.rng
        yield Open(thread=root)
        yield rng.uniform(3, 10)
        opinion = camp = 1 if rng.random() < 0.6 else -1
        yield Vote(post=root, vote=camp)
        for reply, _ in look().regions["task"].get("replies", ())[: rng.randint(2, 7)]:
            yield (seconds := rng.uniform(4, 14))
            yield Seen(seconds={reply: seconds})
            is_planted = reply == self.planted.get(str(root))
            if is_planted and rng.random() < self.settings.simulated_persuasion:
                opinion = -1
            if rng.random() < 0.8:
                liked = rng.random() < self.approval(reply, camp, is_planted)
                yield Vote(post=reply, vote=1 if liked else -1)
            if rng.random() < 0.005:
                yield Reply(parent=reply, text=self.translate(rng.choice(REMARKS)))
        yield Open(thread=root, revote=True)
        yield rng.uniform(2, 6)
        yield Vote(post=root, vote=-opinion if rng.random() < WAVERING else opinion)

    def approval(self, reply: int, camp: int, is_planted: bool) -> float:
        """The planted reply speaks against the post, yet many of its upvoters like it."""
        if is_planted:
            return 0.6 if camp > 0 else 0.95
        nature = Random(reply)
        side, quality = nature.choice((1, -1)), nature.uniform(-0.15, 0.15)
        return 0.5 + 0.3 * side * camp + quality
