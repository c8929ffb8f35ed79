"""What a questionnaire is made of, and how its answers are checked and scored."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from random import Random
from statistics import fmean
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from swaylab.engine import patterns
from swaylab.engine.settings import Record
from swaylab.studies.questionnaires.builtin import BUILTIN

Name = Annotated[str, Field(pattern=patterns.NAME, max_length=28)]
Label = Annotated[str, Field(min_length=1, max_length=1000, pattern=patterns.TEXT)]
Kind = Literal["choice", "multiple", "likert", "number", "slider", "text", "chips"]
Answer = str | float | None
Answers = Mapping[str, Answer]
"""By item. None stands for one that was skipped."""


def refuse_repeats(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"two {what} are called “{name}”")


class Question(Record):
    name: Name
    """Its name in the export: lower-case letters, digits and underscores."""
    kind: Kind = "choice"
    """One `choice`, `multiple` choices, a `likert` matrix, a `number`, a `slider`, `text`,
    or `chips` to divide among the options."""
    text: Label
    """The question."""
    options: tuple[Label, ...] = Field(default=(), max_length=50)
    """The choices, a matrix's scale from low to high, what gets chips, or a slider's two ends."""
    rows: tuple[Label, ...] = Field(default=(), max_length=100)
    """A matrix's statements."""
    minimum: float = Field(default=0, ge=-1e12, le=1e12)
    """The least that a number or a slider can be."""
    maximum: float = Field(default=100, ge=-1e12, le=1e12)
    """The most that a number or a slider can be, or the chips to divide."""
    required: bool = True
    """Whether it must be answered."""
    shuffle: bool = False
    """Show the options, or a matrix's rows, in an order drawn for each participant."""
    check: Literal["none", "attention", "comprehension"] = "none"
    """A failed attention check is only recorded. A comprehension check must be passed in two
    tries. Both are for a single choice."""
    answer: str = ""
    """A check's right option."""

    @model_validator(mode="after")
    def be_complete(self) -> Self:
        refuse_repeats(self.options, "options")
        if self.kind in ("choice", "multiple", "likert", "chips") and len(self.options) < 2:
            raise ValueError(f"a question of kind {self.kind} needs two options or more")
        if bool(self.rows) != (self.kind == "likert"):
            raise ValueError("a likert matrix needs rows, and no other kind has any")
        if self.minimum >= self.maximum:
            raise ValueError("minimum must be less than maximum")
        if self.kind in ("slider", "chips") and (self.minimum % 1 or self.maximum % 1):
            raise ValueError("a slider and chips need a whole minimum and maximum")
        if self.kind == "slider" and len(self.options) not in (0, 2):
            raise ValueError("a slider has two options, for its ends, or none")
        if self.check != "none" and (self.kind != "choice" or self.answer not in self.options):
            raise ValueError("a check is a single choice whose answer is one of its options")
        return self

    @property
    def has_short_options(self) -> bool:
        """Whether they fit side by side on a phone, as the numbers from 0 to 10 just do."""
        return sum(len(option) + 1 for option in self.options) <= 24

    @property
    def items(self) -> list["Item"]:
        """What it asks, one value each: a matrix has an item per row, a list one per option."""
        parts = self.options if self.kind in ("multiple", "chips") else self.rows
        numbered = [Item(f"{self.name}_{n}", part, self) for n, part in enumerate(parts, start=1)]
        return numbered or [Item(self.name, "", self)]


class Item(NamedTuple):
    name: str
    label: str
    question: Question

    @property
    def bounds(self) -> tuple[float, float] | None:
        """The range of its values, if they can be part of a scale."""
        question = self.question
        if question.kind == "likert":
            return 1, len(question.options)
        is_number = question.kind in ("number", "slider")
        return (question.minimum, question.maximum) if is_number else None


class Scale(Record):
    name: Name
    """Its column in traits.csv."""
    items: tuple[str, ...] = ()
    """The items to average. A matrix's are called NAME_1, NAME_2 and so on."""
    reversed: tuple[str, ...] = ()
    """More items, which are first turned round: lowest + highest − answer."""


class Questionnaire(Record):
    name: Name
    """Its name in the export."""
    title: Label
    """The page's heading."""
    intro: str = Field(default="", max_length=10_000, pattern=patterns.TEXT)
    """Text above the questions, in Markdown."""
    when: Literal["before", "after"] = "before"
    """Before the instructions, or after the game."""
    shuffle: bool = False
    """Show the questions in an order drawn for each participant."""
    questions: tuple[Question, ...] = Field(default=(), max_length=100)
    scales: tuple[Scale, ...] = Field(default=(), max_length=50)

    @model_validator(mode="before")
    @classmethod
    def spell_out(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "builtin" not in data:
            return data
        if str(name := data["builtin"]) not in BUILTIN:
            raise ValueError(f"builtin must be one of {', '.join(BUILTIN)}")
        return BUILTIN[name] | {key: value for key, value in data.items() if key != "builtin"}

    @model_validator(mode="after")
    def hold_together(self) -> Self:
        refuse_repeats((question.name for question in self.questions), "questions")
        refuse_repeats((item.name for q in self.questions for item in q.items), "items")
        if len(self.items) > 500:
            raise ValueError("a questionnaire can have 500 items at most")
        if self.when == "after" and any(q.check == "comprehension" for q in self.questions):
            raise ValueError("a comprehension check must come before the game")
        for scale in self.scales:
            names = (*scale.items, *scale.reversed)
            if not names or len(set(names)) < len(names):
                raise ValueError(f"the scale “{scale.name}” needs items, each listed once")
            for name in names:
                if name not in self.items or not self.items[name].bounds:
                    raise ValueError(f"the scale “{scale.name}” has no numeric item “{name}”")
        return self

    @cached_property
    def items(self) -> dict[str, Item]:
        return {item.name: item for question in self.questions for item in question.items}

    def arranged(self, seed: str) -> list[tuple[Question, list[Item], list[str]]]:
        """Each question with its items and options, in the order that one participant sees."""
        rng = Random(f"{seed}:{self.name}")

        def order(things: Iterable[Any], shuffle: bool) -> list[Any]:
            return sorted(things, key=lambda _: rng.random()) if shuffle else list(things)

        return [
            (q, order(q.items, q.shuffle), order(q.options, q.shuffle and q.kind == "choice"))
            for q in order(self.questions, self.shuffle)
        ]

    def failed(self, answers: Answers, check: str) -> list[str]:
        return [q.name for q in self.questions if q.check == check and answers[q.name] != q.answer]

    def scores(self, answers: Answers) -> dict[str, float | None]:
        """Each scale's mean, or None if one of its items was skipped."""
        return {scale.name: self._score(scale, answers) for scale in self.scales}

    def _score(self, scale: Scale, answers: Answers) -> float | None:
        values = []
        for name in (*scale.items, *scale.reversed):
            value, bounds = answers.get(name), self.items[name].bounds
            if not isinstance(value, int | float) or not bounds:
                return None
            values.append(sum(bounds) - value if name in scale.reversed else value)
        return fmean(values)


class Filled(NamedTuple):
    """One participant's answers to a questionnaire, with the items in the order shown."""

    questionnaire: Questionnaire
    answers: Answers | None
    """None if they never sent it."""
    order: list[str]
    seed: str
    """What their shuffles were drawn from."""
