"""What people are told before the lobby, and which conditions they can therefore still get.

A condition is drawn when a room opens, so everyone can share one lobby. But nobody may play by
other rules than they were told. Conditions with the same rules, checks and team size form a
track. Where a study has several, a track is drawn at consent and has a lobby of its own.
"""

from functools import lru_cache

from django.template.loader import render_to_string

from swaylab.studies.conditions import Cell
from swaylab.studies.design import Design
from swaylab.studies.models import Version

Tracks = dict[str, list[Cell]]
"""Each is called after its first condition."""


def tracks(version: Version) -> Tracks:
    return _tracks(version.design_json)


@lru_cache(maxsize=256)
def _tracks(design_json: str) -> Tracks:
    return tracks_of(Version(design_json=design_json).design)


def tracks_of(design: Design) -> Tracks:
    briefed: dict[object, list[Cell]] = {}
    for cell in design.cells:
        context = {"design": design, "settings": cell.settings}
        rules = render_to_string(f"{design.game}/instructions.html", context)
        values = cell.settings.model_dump()
        checks = [
            text % values
            for c in design.rules.checks(cell.settings)
            for text in (c.text, *c.options)
        ]
        briefed.setdefault((rules, *checks, design.team_size(cell)), []).append(cell)
    return {cells[0].name: cells for cells in briefed.values()}
