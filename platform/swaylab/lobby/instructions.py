"""What people are told before the lobby, and which conditions they can therefore still get.

A condition is drawn when a room opens, so that everyone can share one lobby. But nobody may play by
other rules than they were told. Conditions with the same rules, checks, pay and team size form an
instruction group. Where a study has several, a group is drawn before the instructions are shown.
"""

import hashlib
import os
from typing import NamedTuple

from swaylab.errors import UserError
from swaylab.studies.conditions import Condition
from swaylab.studies.design import Design


class InstructionGroup(NamedTuple):
    conditions: list[Condition]
    key: str
    """Equal for groups that are told the same, also in other versions. They share a lobby."""


InstructionGroups = dict[str, InstructionGroup]
"""Each is called after its first condition."""


def instruction_groups(design: Design) -> InstructionGroups:
    """Raises UserError if the game can't show its rules or its checks."""
    alike: dict[str, list[Condition]] = {}
    try:
        for condition in design.conditions:
            alike.setdefault(_key(design, condition), []).append(condition)
    except Exception as fault:
        raise UserError(
            f"The game can't show its instructions.html or its checks: {fault!r}."
        ) from fault
    return {
        conditions[0].name: InstructionGroup(conditions, key) for key, conditions in alike.items()
    }


def _key(design: Design, condition: Condition) -> str:
    rules = _rules(design, condition)
    values = condition.settings.model_dump()
    checks = design.game.checks(condition.settings)
    questions = [text % values for check in checks for text in (check.text, *check.options)]
    told = (design.instructions, rules, questions, design.team_size(condition), design.team_codes)
    promised = (design.pay.currency, design.pay.base_cents, design.pay.partial_cents_per_minute)
    return hashlib.sha256(repr((told, promised, design.language)).encode()).hexdigest()


def _rules(design: Design, condition: Condition) -> str:
    """A rehearsal needs Django for nothing but this, so it is loaded only here."""
    import django
    from django.apps import apps
    from django.template.loader import render_to_string
    from django.utils import translation

    if not apps.ready:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "swaylab.settings")
        django.setup()
    with translation.override(design.language):
        context = {"design": design, "settings": condition.settings}
        return render_to_string(f"{design.game_name}/instructions.html", context)
