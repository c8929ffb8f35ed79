"""The two stages of group choice: their rules, and what each shows to a seat."""

from collections.abc import Iterator
from random import Random

from swaylab.engine.commands import Refusal
from swaylab.engine.events import Event, SeatDone
from swaylab.engine.stages import FormStage, Stage
from swaylab.engine.state import Region, region, waiting
from swaylab.engine.text import gettext_noop
from swaylab_experiments.groupchoice import views
from swaylab_experiments.groupchoice.commands import Agree, Propose, Rate, Review
from swaylab_experiments.groupchoice.events import (
    Concluded,
    CriterionProposed,
    CriterionRated,
    GroupCriterionRated,
    GroupRated,
    Proposed,
    Rated,
    Reviewed,
    SheetClosed,
)
from swaylab_experiments.groupchoice.state import GroupState

NO_SUCH_ITEM = gettext_noop("There is no such item.")
UNFINISHED = gettext_noop("Please finish rating “%(item)s”.")


class RateAlone(FormStage[GroupState]):
    name = "rating"
    title = gettext_noop("Rate alone")
    commands = (Rate,)

    def seconds(self, state: GroupState, now: float) -> float:
        return state.settings.rating_seconds

    def submit(self, state: GroupState, seat: int, form: Rate, now: float) -> Iterator[Event]:
        settings, rated = state.settings, self.by_item(state, form)
        liked = sum(overall > 3 for overall, *_ in rated.values())
        disliked = sum(overall < 3 for overall, *_ in rated.values())
        if liked < settings.liked or disliked < settings.disliked:
            raise Refusal(
                gettext_noop(
                    "Rate at least %(liked)s items 4 or 5 overall, and %(disliked)s items 1 or 2. "
                    "So far you have %(high)s and %(low)s."
                ),
                liked=settings.liked,
                disliked=settings.disliked,
                high=liked,
                low=disliked,
            )
        for item, (overall, *others) in rated.items():
            yield Rated(seat=seat, item=item, rating=overall)
            for criterion, rating in zip(settings.criteria, others, strict=True):
                yield CriterionRated(seat=seat, item=item, criterion=criterion, rating=rating)
        yield SheetClosed(seat=seat, items=len(rated), status="answered")

    def by_item(self, state: GroupState, form: Rate) -> dict[int, list[int]]:
        left, rated = dict(form.ratings), {}
        for number, item in enumerate(state.material["items"], start=1):
            keys = [f"{number}:{aspect}" for aspect in range(len(state.settings.aspects))]
            if given := [left.pop(key) for key in keys if key in left]:
                if len(given) < len(keys):
                    raise Refusal(UNFINISHED, item=item["title"])
                rated[number] = given
        if left:
            raise Refusal(NO_SUCH_ITEM)
        return rated

    def miss(self, state: GroupState, seat: int) -> Iterator[Event]:
        yield SheetClosed(seat=seat, items=0, status="timed_out")

    def view(self, state: GroupState, seat: int) -> dict[str, Region]:
        settings = state.settings
        task = region(
            "groupchoice/rating.html",
            items=state.material["items"],
            aspects=settings.aspects,
            liked=settings.liked,
            disliked=settings.disliked,
            done=seat in state.done,
        )
        return {"task": task, "team": waiting(state)}


class Discussion(Stage[GroupState]):
    name = "discussion"
    title = gettext_noop("Agree as a team")
    commands = (Propose, Review, Agree)
    chat = True

    def seconds(self, state: GroupState, now: float) -> float:
        return state.settings.discussion_seconds

    def decide(
        self,
        state: GroupState,
        seat: int,
        command: Propose | Review | Agree,
        now: float,
        rng: Random,
    ) -> Iterator[Event]:
        if isinstance(command, Propose):
            yield from self.propose(state, seat, command)
        elif isinstance(command, Agree):
            yield self.agree(state, seat, command)
        elif state.unreviewed(seat):
            yield Reviewed(seat=seat)

    def propose(self, state: GroupState, seat: int, command: Propose) -> Iterator[Event]:
        item, aspect, rating = command.item, command.aspect, command.rating
        aspects = state.settings.group_aspects
        if not (1 <= item <= len(state.material["items"]) and 0 <= aspect < len(aspects)):
            raise Refusal(NO_SUCH_ITEM)
        if rating is None:
            if item in state.rated_items():
                yield Proposed(seat=seat, item=item, rating=None)
        elif rating == state.sheet.get((item, aspect)):
            return
        elif aspect:
            yield CriterionProposed(
                seat=seat, item=item, criterion=aspects[aspect], aspect=aspect, rating=rating
            )
        else:
            yield Proposed(seat=seat, item=item, rating=rating)

    def agree(self, state: GroupState, seat: int, command: Agree) -> Event:
        if command.revision != state.revision:
            raise Refusal(gettext_noop("A rating has just changed. Look again, then agree."))
        if title := views.unfinished_title(state):
            raise Refusal(UNFINISHED, item=title)
        fewest = state.settings.group_items
        if len(state.rated_items()) < fewest:
            raise Refusal(gettext_noop("Rate at least %(fewest)s items first."), fewest=fewest)
        return SeatDone(seat=seat)

    def is_over(self, state: GroupState) -> bool:
        """The absent are not waited for, but one person alone is no group."""
        return super().is_over(state) and len(state.done) > 1

    def close(self, state: GroupState, rng: Random) -> Iterator[Event]:
        agreed = self.is_over(state)
        if agreed:
            for (item, aspect), rating in sorted(state.sheet.items()):
                if aspect:
                    criterion = state.settings.aspects[aspect]
                    yield GroupCriterionRated(item=item, criterion=criterion, rating=rating)
                else:
                    yield GroupRated(item=item, rating=rating)
        yield Concluded(status="agreed" if agreed else "timed_out")

    def view(self, state: GroupState, seat: int) -> dict[str, Region]:
        return views.discussion(state, seat)
