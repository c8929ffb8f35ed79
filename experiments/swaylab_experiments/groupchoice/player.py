"""A simulated member of a group.

They rate only as many items as the game requires: those that they like most and least. In
discussion they add items until the group has enough, meet a distant rating halfway once, and agree.

The spreads are rounded from the public ITM-Rec data. There, items' mean ratings have an SD of 0.55,
a person's ratings have one of 1.4, a criterion strays from the overall rating by 1.0, and a group's
rating strays from its members' mean by 1.2 to 1.6.
"""

from collections.abc import Iterable
from random import Random
from typing import Any

from swaylab.engine.chat import Say
from swaylab.engine.players import Look, Player, Script
from swaylab.engine.settings import Material
from swaylab.engine.text import gettext_noop
from swaylab_experiments.groupchoice.commands import Agree, Propose, Rate
from swaylab_experiments.groupchoice.settings import GroupChoiceSettings

APPEAL_SD = 0.55
TASTE_SD = 1.0
CRITERION_SD = 1.0
DRIFT_SD = 2.2
"""Of a view in discussion, around halfway between their own taste and the item's appeal."""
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
        appeals = {
            number: Random(item["title"]).gauss(3.3, APPEAL_SD)
            for number, item in enumerate(material["items"], start=1)
        }
        spread = TASTE_SD * rng.lognormvariate(0, 0.3)
        tastes = {item: rng.gauss(appeal, spread) for item, appeal in appeals.items()}
        ranked = sorted(tastes, key=tastes.__getitem__)
        disliked = {item: min(2, on_scale(tastes[item])) for item in ranked[: settings.disliked]}
        liked = {item: max(4, on_scale(tastes[item])) for item in ranked[::-1][: settings.liked]}
        self.ratings = disliked | liked
        self.views = {
            item: on_scale(rng.gauss((tastes[item] + appeal) / 2, DRIFT_SD))
            for item, appeal in appeals.items()
        }

    def play(self, look: Look) -> Script:
        if look().stage == "discussion":
            yield from self.discuss(look)
            return
        yield self.settings.rating_seconds * self.rng.uniform(0.05, 0.4)
        yield Rate(
            ratings={
                f"{item}:{aspect}": self.on_criterion(rating) if aspect else rating
                for item, rating in self.ratings.items()
                for aspect in range(len(self.settings.criteria) + 1)
            }
        )

    def on_criterion(self, overall: int) -> int:
        return on_scale(self.rng.gauss(overall, CRITERION_SD))

    def discuss(self, look: Look) -> Script:
        settings = self.settings
        pace = min(8.0, settings.discussion_seconds / (3 * settings.group_items + 10))
        order = self.shuffled(self.ratings) + self.shuffled(self.views.keys() - self.ratings.keys())
        dominance = settings.simulated_dominance if self.seat == 1 else 0
        insisted = [item for item in self.ratings if self.rng.random() < dominance]
        unconsidered = self.shuffled(self.ratings)
        while True:
            yield pace * self.rng.uniform(0.4, 1.6)
            regions = look().regions
            sheet = {item: regions[f"item{item}"]["rating"] for item in order}
            waiting = [item for item in unconsidered if sheet[item]]
            lost = [item for item in insisted if sheet[item] not in (None, self.ratings[item])]
            if regions["agree"]["missing"]:
                item = next(item for item in order if sheet[item] is None)
                yield from self.propose(item, self.views[item])
                yield from self.fill_in_criteria(look, item)
            elif waiting:
                unconsidered.remove(waiting[0])
                yield from self.meet_halfway(waiting[0], sheet[waiting[0]])
            elif lost:
                yield from (Propose(item=item, rating=self.ratings[item]) for item in lost)
            elif regions["agree"]["unfinished"]:
                for item in order:
                    yield from self.fill_in_criteria(look, item)
            elif not regions["agree"]["done"]:
                yield Agree(revision=regions["agree"]["revision"])

    def shuffled(self, items: Iterable[int]) -> list[int]:
        listed = sorted(items)
        return self.rng.sample(listed, len(listed))

    def meet_halfway(self, item: int, standing: int) -> Script:
        if abs(standing - self.views[item]) > 1:
            halfway = (standing + self.views[item]) / 2
            yield from self.propose(item, round(halfway + self.rng.gauss(0, 0.1)))

    def fill_in_criteria(self, look: Look, item: int) -> Script:
        """Complete an item that is on the sheet."""
        region = look().regions[f"item{item}"]
        if not region["is_rated"]:
            return
        overall = region["rating"] or self.views[item]
        for aspect, standing in enumerate(region["aspects"]):
            if standing["rating"] is None:
                rating = self.on_criterion(overall) if aspect else overall
                yield Propose(item=item, aspect=aspect, rating=rating)

    def propose(self, item: int, rating: int) -> Script:
        yield Propose(item=item, rating=rating)
        if self.rng.random() < 0.4:
            title = self.material["items"][item - 1]["title"]
            remark = self.translate(self.rng.choice(REMARKS))
            yield Say(text=remark % {"title": title, "rating": rating})
