"""The record of what was left out of an analysis, and why."""

from collections.abc import Iterable
from enum import Enum

import pandas as pd

COLUMNS = ["what", "room", "round", "seat", "reason"]


class Omission(Enum):
    """A kind of thing, and the reason for leaving it out."""

    SIMULATED_ROOM = "room", "had simulated players or belonged to a pilot"
    ROOM_TOO_SMALL = "room", "had fewer than 2 members in the tables"
    ROOM_TOO_LARGE = "room", "had more than 10 members"
    ABSENT_REPORT = "report", "never came in"
    PARTIAL_REPORT = "report", "left some members blank"
    EMPTY_REPORT = "report", "gave out no chips"
    PENDING_REPORT = "report", "had not come in yet from a room that was still playing"
    BLANK_ANSWER = "answer", "had no result"
    REPEATED_CHIPS = "row", "only repeated an earlier one in influence.csv"
    REPEATED_ANSWER = "row", "only repeated an earlier one in answers.csv"
    STRAY_MESSAGE = "message", "belonged to no known member and round"
    UNTIMED_MESSAGE = "message", "had no time, and so no place in the reply networks"

    def __init__(self, what: str, reason: str) -> None:
        self.what = what
        self.reason = reason

    def of(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Record rows that have a room and perhaps a round and a seat."""
        listed = rows.reindex(columns=COLUMNS).assign(what=self.what, reason=self.reason)
        return listed.astype({"room": "string", "round": "Int64", "seat": "string"})

    def of_rooms(self, rooms: Iterable[str]) -> pd.DataFrame:
        """Record whole rooms."""
        return self.of(pd.DataFrame({"room": list(rooms)}))

    def among(self, left_out: pd.DataFrame) -> pd.DataFrame:
        """The rows of a record that are of this kind."""
        return left_out[(left_out.what == self.what) & (left_out.reason == self.reason)]


def combine(records: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One record, in an order that does not depend on the input's."""
    return pd.concat(records).sort_values(COLUMNS, ignore_index=True)
