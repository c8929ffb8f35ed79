"""Conditions, and the seeded block randomisation that deals them out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from random import Random
from typing import Any, NamedTuple

from pydantic import Field

from swaylab.engine import patterns
from swaylab.engine.settings import Record, Settings

MAX_CONDITIONS = 64
MAX_TARGET = 1_000_000


class ConditionSpec(Record):
    """A condition as a study file gives it."""

    name: str = Field(min_length=1, max_length=200, pattern=patterns.LINE)
    """Its name in the export. Participants never see it."""
    target: int = Field(default=0, ge=0, le=MAX_TARGET)
    """How many are wanted in it, if not the study's `target`."""
    settings: dict[str, Any] = {}
    """The game's settings that differ in it."""


class Condition(NamedTuple):
    """A condition with all of its settings worked out."""

    name: str
    target: int
    """0 stands for no limit."""
    settings: Settings


def factorial(factors: Mapping[str, Sequence[Any]]) -> Iterator[ConditionSpec]:
    if math.prod(map(len, factors.values())) > MAX_CONDITIONS:
        raise ValueError(f"factors: a study can have {MAX_CONDITIONS} conditions at most")
    for levels in product(*factors.values()):
        settings = dict(zip(factors, levels, strict=True))
        name = ", ".join(f"{key}={_level(value)}" for key, value in settings.items())
        yield ConditionSpec(name=name, settings=settings)


def _level(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_level, value)) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def next_condition(
    conditions: Sequence[Condition], filled: Mapping[str, int], seed: str, draw: int
) -> Condition | None:
    """The condition for draw number `draw`, or None if all are full.

    It is drawn among those that are emptiest for their target. That gives permuted blocks with
    one place for each condition, and a place that a dropout frees is the next to be filled.
    """
    shares = {
        condition.name: Fraction(filled.get(condition.name, 0), condition.target or 1)
        for condition in conditions
        if not condition.target or filled.get(condition.name, 0) < condition.target
    }
    emptiest = [
        condition
        for condition in conditions
        if shares.get(condition.name) == min(shares.values(), default=-1)
    ]
    return Random(f"{seed}:{draw}").choice(emptiest) if emptiest else None
