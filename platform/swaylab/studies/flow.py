"""A participant's way through a study, from consent to the last page.

Pages, previews, rehearsals, exports and the packet all take the order of steps from here.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from swaylab.studies.design import Design
from swaylab.studies.questionnaires.schema import Questionnaire


class Step(NamedTuple):
    kind: Literal["questionnaire", "team", "instructions", "game"]
    name: str
    """Unique among the steps of its kind."""
    questionnaire: Questionnaire | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.name


TEAM = Step("team", "game")
"""Asks for a team code. It comes before the instructions, which a team must have in common."""
INSTRUCTIONS = Step("instructions", "game")
GAME = Step("game", "game")
"""The lobby and the room."""


def steps(design: Design) -> list[Step]:
    def questionnaires(when: str) -> list[Step]:
        asked = (q for q in design.questionnaires if q.when == when and q.questions)
        return [Step("questionnaire", q.name, q) for q in asked]

    team = [TEAM] if design.team_codes else []
    return [*questionnaires("before"), *team, INSTRUCTIONS, GAME, *questionnaires("after")]


def next_step(design: Design, done: Collection[tuple[str, str]]) -> Step | None:
    """The first step whose key is not among those done. None leads to the last page."""
    return next((step for step in steps(design) if step.key not in done), None)


def after(design: Design, step: Step) -> list[Step]:
    order = steps(design)
    return order[[each.key for each in order].index(step.key) + 1 :]


def questionnaires_due(design: Design, has_finished_game: bool) -> list[Questionnaire]:
    """Those that are meant for someone, whether or not they have reached them."""
    order = steps(design)
    meant = order if has_finished_game else order[: order.index(GAME)]
    return [step.questionnaire for step in meant if step.questionnaire]
