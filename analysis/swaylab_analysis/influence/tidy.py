"""A batch's arrays as tidy tables."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Mask
from swaylab_analysis.influence import measures
from swaylab_analysis.influence.omissions import Omission
from swaylab_analysis.influence.teams import Teams


def team_summary(teams: Teams) -> pd.DataFrame:
    """A row for each room."""
    return pd.DataFrame(
        {
            "room": teams.rooms,
            "condition": teams.strata,
            "members": teams.size,
            "rounds": teams.played.sum(axis=1),
            "complete_rounds": teams.complete.sum(axis=1),
            "reports": measures.is_reported(teams.matrices).sum(axis=(1, 2)),
            "answers": teams.answered.sum(axis=(1, 2)).astype(int),
            "correct": teams.correct.sum(axis=(1, 2)).astype(int),
        }
    )


def member_measures(teams: Teams) -> pd.DataFrame:
    """A row for each member and round."""
    return teams.frame(
        seats_in_play(teams),
        ["seat"],
        expertise=teams.expertise,
        confidence=measures.confidence(teams.matrices),
        local_persuasiveness=measures.local_persuasiveness(teams.matrices),
        global_persuasiveness=measures.global_persuasiveness(teams.matrices),
        distance_from_uniform=measures.distance_from_uniform(teams.matrices),
        influence_received=measures.influence_received(teams.matrices),
        messages=teams.messages.astype(int),
    )


def influence_shares(teams: Teams) -> pd.DataFrame:
    """A row for each entry of each matrix, blank where the report is missing."""
    entries = np.broadcast_to(teams.played[..., None, None], teams.matrices.shape)
    return teams.frame(entries, ["rater", "target"], share=teams.matrices)


def missing_reports(teams: Teams, running_rooms: Collection[str]) -> Iterator[pd.DataFrame]:
    """The reports that can't be used, by reason."""
    missing = seats_in_play(teams) & ~measures.is_reported(teams.matrices)
    blanks = np.isnan(teams.chips).sum(axis=-1)
    running = np.array([room in running_rooms for room in teams.rooms], dtype=bool)
    still_open = (running[:, None] & teams.last_round)[..., None]
    reasons = {
        Omission.ABSENT_REPORT: (blanks == teams.size) & ~still_open,
        Omission.PENDING_REPORT: (blanks == teams.size) & still_open,
        Omission.PARTIAL_REPORT: (blanks > 0) & (blanks < teams.size),
        Omission.EMPTY_REPORT: blanks == 0,
    }
    for omission, applies in reasons.items():
        yield omission.of(teams.frame(missing & applies, ["seat"]))


def seats_in_play(teams: Teams) -> Mask:
    """(rooms, rounds, seats)"""
    return np.broadcast_to(teams.played[..., None], teams.answered.shape)
