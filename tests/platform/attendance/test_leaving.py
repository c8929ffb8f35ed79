from hypothesis import given
from hypothesis import strategies as st

from swaylab.attendance.leaving import leavers

AWAY = 120


def play_out(away_since, fewest, returns=None):
    """Give each of four seats' ending, and when it came."""
    playing, endings, returns = {1, 2, 3, 4}, {}, returns or {}
    for now in range(600):
        away = {
            seat: since
            for seat, since in away_since.items()
            if seat in playing and since <= now < returns.get(seat, 600)
        }
        gone = leavers(away, (), now, AWAY, lambda seats: len(playing - seats) >= fewest)
        playing.difference_update(gone)
        endings |= dict.fromkeys(gone, ("dropped", now))
        if len(playing) < fewest:
            return endings | dict.fromkeys(playing, ("broke_up", now))
    return endings


@given(st.dictionaries(st.integers(1, 4), st.integers(0, AWAY), min_size=1), st.integers(2, 4))
def test_whoever_goes_and_stays_away_is_dropped_in_whatever_order_they_went(away_since, fewest):
    for seat, (ending, when) in play_out(away_since, fewest).items():
        assert (ending == "dropped") == (seat in away_since)
        assert when <= 2 * AWAY
        assert when >= away_since.get(seat, 0) + AWAY


def test_someone_whose_connection_blinks_as_their_team_ends_has_stayed():
    endings = play_out({1: 0, 2: 119}, fewest=4, returns={2: 123})
    assert (endings[1], endings[2]) == (("dropped", 123), ("broke_up", 123))


def test_one_who_is_away_holds_up_no_other_dismissal_in_a_team_that_can_go_on():
    assert play_out({1: 0, 2: 60}, fewest=2) == {1: ("dropped", 120), 2: ("dropped", 180)}
