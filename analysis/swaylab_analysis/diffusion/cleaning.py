"""What can be odd about follower and cascade data, and what is done about it."""

from collections import Counter
from enum import Enum

import pandas as pd


class Oddity(Enum):
    """What is counted, and how it is handled."""

    SELF_LOOP = "Edges from a user to themselves", "Dropped."
    REPEATED_EDGE = "Edges that repeat another", "Counted once."
    HALF_EDGE = "Edges with one end missing", "Dropped. The other end is still a user."
    OUTSIDE_GRAPH = "Cascade users missing from the graph", "Kept, with no edges."
    UNSORTED = "Rows earlier than the cascade's row before", "Sorted by time."
    DATE = "Times given as dates", "Turned into seconds."
    NO_TIME = "Rows without a time", "Taken as a user who did not adopt."
    REPEATED_ADOPTION = "Further adoptions by a user in one cascade", "The earliest counts."
    SEEDS_ONLY = "Cascades with nothing after their first moment", "Left out of the models."
    AFTER_LAST_STEP = "Adoptions after the last fixed-width step", "Taken as not yet adopted."
    THREAD_WITHOUT_EDGES = "Threads without who-follows-whom.dat", "Other threads' edges are used."
    THREAD_WITHOUT_RETWEETS = "Threads without retweets.json", "Only the source tweet is read."
    THREAD_NOT_CHOSEN = "Threads with another verdict or none", "Only their edges are used."


def cleaning_table(found: Counter[Oddity]) -> pd.DataFrame:
    """A row for each kind that was looked for, even if there was none."""
    rows = [(kind.name.lower(), found[kind], *kind.value) for kind in Oddity if kind in found]
    return pd.DataFrame(rows, columns=["kind", "count", "what", "handling"])
