"""An estimate of the time outside the game, from how much there is to read and answer."""

from typing import NamedTuple

from swaylab.studies.design import Design
from swaylab.studies.questionnaires.schema import Questionnaire

WORDS_PER_MINUTE = 200
# The pages' own text is in templates, which need Django, so each gets an allowance.
CONSENT_WORDS = 150
RULES_WORDS = 200
DEBRIEF_WORDS = 100
SECONDS_PER_ITEM = 4
SECONDS_PER_TEXT = 45
SECONDS_PER_CHECK = 15


class Outside(NamedTuple):
    """Seconds before the lobby, and after the game."""

    before: float
    after: float

    @property
    def total(self) -> float:
        return self.before + self.after


def time_outside(design: Design, minutes: float | None = None) -> Outside:
    """If the total is known, only its split is estimated."""
    checks = max(len(design.game.checks(condition.settings)) for condition in design.conditions)
    told = (_words(design.consent) or CONSENT_WORDS) + _words(design.instructions) + RULES_WORDS
    seconds = {
        "before": _reading(told) + checks * SECONDS_PER_CHECK,
        "after": _reading(_words(design.debrief) or DEBRIEF_WORDS),
    }
    for questionnaire in design.questionnaires:
        seconds[questionnaire.when] += _answering(questionnaire)
    scale = 1 if minutes is None else 60 * minutes / sum(seconds.values())
    return Outside(scale * seconds["before"], scale * seconds["after"])


def _answering(questionnaire: Questionnaire) -> float:
    texts = [text for q in questionnaire.questions for text in (q.text, *q.options, *q.rows)]
    answering = sum(
        SECONDS_PER_TEXT if item.question.kind == "text" else SECONDS_PER_ITEM
        for item in questionnaire.items.values()
    )
    return _reading(_words(" ".join([questionnaire.intro, *texts]))) + answering


def _words(text: str) -> int:
    return len(text.split())


def _reading(words: int) -> float:
    return 60 * words / WORDS_PER_MINUTE
