"""The two stages of group choice: their rules, and what each shows to a seat."""

from collections.abc import Iterator
from random import Random

from swaylab.engine.commands import Refusal
from swaylab.engine.events import Event, SeatDone
from swaylab.engine.stages import FormStage, Stage
from swaylab.engine.state import Region, region, waiting
from swaylab.engine.text import gettext_noop
from swaylab_experiments.groupchoice.commands import Agree, Propose, Rate
from swaylab_experiments.groupchoice.events import (
    Concluded,
    CriterionRated,
    GroupRated,
    GroupState,
    Proposed,
    Rated,
    SheetClosed,
)

NO_SUCH_ITEM = gettext_noop("There is no such item.")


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
            keys = [f"{number}:{aspect}" for aspect in range(len(state.settings.criteria) + 1)]
            if given := [left.pop(key) for key in keys if key in left]:
                if len(given) < len(keys):
                    message = gettext_noop("Please finish rating “%(item)s”.")
                    raise Refusal(message, item=item["title"])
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
            aspects=[gettext_noop("Overall"), *settings.criteria],
            liked=settings.liked,
            disliked=settings.disliked,
            done=seat in state.done,
        )
        return {"task": task, "team": waiting(state)}


class Discussion(Stage[GroupState]):
    name = "discussion"
    title = gettext_noop("Agree as a team")
    commands = (Propose, Agree)
    chat = True

    def seconds(self, state: GroupState, now: float) -> float:
        return state.settings.discussion_seconds

    def decide(
        self, state: GroupState, seat: int, command: Propose | Agree, now: float, rng: Random
    ) -> Iterator[Event]:
        if isinstance(command, Propose):
            if not 1 <= command.item <= len(state.material["items"]):
                raise Refusal(NO_SUCH_ITEM)
            standing = state.sheet.get(command.item)
            if command.rating != (standing and standing.rating):
                yield Proposed(seat=seat, item=command.item, rating=command.rating)
        elif command.revision != state.revision:
            raise Refusal(gettext_noop("A rating has just changed. Look again, then agree."))
        elif len(state.sheet) < (fewest := state.settings.group_items):
            raise Refusal(gettext_noop("Rate at least %(fewest)s items first."), fewest=fewest)
        else:
            yield SeatDone(seat=seat)

    def close(self, state: GroupState, rng: Random) -> Iterator[Event]:
        if agreed := self.is_over(state):
            for item, proposal in sorted(state.sheet.items()):
                assert proposal.rating is not None
                yield GroupRated(item=item, rating=proposal.rating)
        yield Concluded(status="agreed" if agreed else "timed_out")

    def view(self, state: GroupState, seat: int) -> dict[str, Region]:
        shown = state.seats if state.settings.show_ratings else [seat]
        items = [
            {
                **item,
                "alone": [
                    (s, state.own[s][number]) for s in shown if number in state.own.get(s, ())
                ],
            }
            for number, item in enumerate(state.material["items"], start=1)
        ]
        regions = {
            "task": region("groupchoice/discussion.html", items=items),
            "team": waiting(state),
            "agree": region(
                "groupchoice/agree.html",
                revision=state.revision,
                missing=max(0, state.settings.group_items - len(state.sheet)),
                done=seat in state.done,
            ),
        }
        for number in range(1, len(items) + 1):
            proposal = state.sheet.get(number)
            regions[f"item{number}"] = region(
                "groupchoice/proposal.html",
                item=number,
                rating=proposal and proposal.rating,
                seat=proposal and proposal.seat,
            )
        return regions
