"""A simulated member of a group.

Their taste is an item's general appeal plus their own. In discussion they fill in items that they
rated, meet a distant rating halfway once, and agree when the sheet has stopped changing.
"""

from random import Random
from typing import Any

from swaylab.engine.chat import Say
from swaylab.engine.players import Look, Player, Script
from swaylab.engine.settings import Material
from swaylab.engine.text import gettext_noop
from swaylab_experiments.groupchoice.commands import Agree, Propose, Rate
from swaylab_experiments.groupchoice.settings import GroupChoiceSettings

REMARKS = (
    gettext_noop("%(title)s: I'd say %(rating)s"),
    gettext_noop("how about %(rating)s for %(title)s?"),
    gettext_noop("%(rating)s for %(title)s"),
)


def on_scale(value: float) -> int:
    return min(5, max(1, round(value)))


class Member(Player):
    settings: GroupChoiceSettings

    def __init__(self, settings: Any, material: Material, seat: int, rng: Random) -> None:
        super().__init__(settings, material, seat, rng)
        tastes = {
            number: Random(item["title"]).gauss(3.1, 0.6) + rng.gauss(0, 1.1)
            for number, item in enumerate(material["items"], start=1)
        }
        self.ratings = {item: on_scale(taste) for item, taste in tastes.items()}
        ranked = sorted(tastes, key=tastes.__getitem__)
        self.ratings |= {item: min(2, self.ratings[item]) for item in ranked[: settings.disliked]}
        self.ratings |= {i: max(4, self.ratings[i]) for i in ranked[::-1][: settings.liked]}
        self.criterion_ratings: dict[tuple[int, int], int] = {}

    def play(self, look: Look) -> Script:
        if look().stage == "discussion":
            yield from self.discuss(look)
            return
        yield self.settings.rating_seconds * self.rng.uniform(0.05, 0.4)
        yield Rate(
            ratings={
                f"{item}:{aspect}": self.on_criterion(item, aspect) if aspect else rating
                for item, rating in self.ratings.items()
                for aspect in range(len(self.settings.criteria) + 1)
            }
        )

    def on_criterion(self, item: int, aspect: int) -> int:
        drawn = on_scale(self.rng.gauss(self.ratings[item], 0.8))
        return self.criterion_ratings.setdefault((item, aspect), drawn)

    def discuss(self, look: Look) -> Script:
        pace = min(8.0, self.settings.discussion_seconds / (3 * len(self.ratings) + 10))
        for item in self.rng.sample(list(self.ratings), len(self.ratings)):
            yield pace * self.rng.uniform(0.4, 1.6)
            mine, standing = self.ratings[item], look().regions[f"item{item}"]["rating"]
            if standing is None:
                yield from self.propose(item, mine)
            elif abs(standing - mine) > 1:
                yield from self.propose(item, round((standing + mine) / 2 + self.rng.gauss(0, 0.1)))
            yield from self.fill_in_criteria(look, item)
        dominance = self.settings.simulated_dominance if self.seat == 1 else 0
        insisted = [item for item in self.ratings if self.rng.random() < dominance]
        while True:
            yield pace * self.rng.uniform(0.5, 1.5)
            regions = look().regions
            if lost := [i for i in insisted if regions[f"item{i}"]["rating"] != self.ratings[i]]:
                for item in lost:
                    yield Propose(item=item, rating=self.ratings[item])
                    yield from self.fill_in_criteria(look, item)
            elif not regions["agree"]["done"]:
                yield Agree(revision=regions["agree"]["revision"])

    def fill_in_criteria(self, look: Look, item: int) -> Script:
        for aspect in range(1, len(self.settings.group_aspects)):
            if look().regions[f"item{item}"]["aspects"][aspect]["rating"] is None:
                yield Propose(item=item, aspect=aspect, rating=self.on_criterion(item, aspect))

    def propose(self, item: int, rating: int) -> Script:
        yield Propose(item=item, rating=rating)
        if self.rng.random() < 0.4:
            title = self.material["items"][item - 1]["title"]
            remark = self.translate(self.rng.choice(REMARKS))
            yield Say(text=remark % {"title": title, "rating": rating})
