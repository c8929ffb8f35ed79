from hypothesis import given
from hypothesis import strategies as st

from swaylab.engine.events import Event
from swaylab.engine.history import History


class Moved(Event):
    seat: int
    round: int


SMALL = st.integers(0, 2)
QUERIES = st.dictionaries(st.sampled_from(["seat", "round"]), SMALL)


@given(st.lists(st.tuples(st.builds(Moved, seat=SMALL, round=SMALL), QUERIES)))
def test_a_lookup_finds_what_a_scan_would_as_events_keep_coming(steps):
    history, events = History(), []
    for event, fields in steps:
        history.add(event)
        events.append(event)
        assert history.find(Moved, fields) == [
            e for e in events if fields.items() <= vars(e).items()
        ]
