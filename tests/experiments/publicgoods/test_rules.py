import pytest

from swaylab.engine.commands import Refusal
from swaylab.engine.interventions import Leave
from swaylab.engine.presence import Disconnect
from tests.support.rooms import Table


def test_the_pot_is_multiplied_and_shared_and_a_timeout_is_blank_not_zero():
    table = Table("publicgoods", rounds=1, endowment=20, multiplier=2)
    with pytest.raises(Refusal, match="only what you have"):
        table.act(1, "give", cents=21)
    for seat, cents in {1: 20, 2: 10, 3: 0}.items():
        table.act(seat, "give", cents=cents)
    assert table.room.view(4).regions["task"]["last"] == []
    table.expire()
    rows = [(row["cents"], row["payoff"]) for row in table.events("Gave")]
    assert rows == [(20, 15), (10, 25), (0, 35), (None, 35)]
    assert table.room.view(4).regions["task"]["last"] == table.events("Gave")
    table.all("ready")
    assert [left["bonus_cents"] for left in table.events("SeatLeft")] == [15, 25, 35, 35]


@pytest.mark.parametrize(
    ("outcome", "rows"),
    [("dropped", [(1, 20, 10), (2, 0, 30), (3, 0, 30)]), ("withdrew", [(2, 0, 20), (3, 0, 20)])],
)
def test_what_someone_gave_before_they_left_counts_unless_they_withdrew(outcome, rows):
    table = Table("publicgoods", seats=3, multiplier=1.5)
    table.act(1, "give", cents=20)
    table.intervene(Leave(seat=1, outcome=outcome, remedy="short_handed"))
    table.all("give", cents=0)
    assert [(row["seat"], row["cents"], row["payoff"]) for row in table.events("Gave")] == rows


def test_someone_absent_does_not_thin_the_others_shares():
    table = Table("publicgoods")
    table.intervene(Disconnect(seat=4, since=table.now))
    for seat in (1, 2, 3):
        table.act(seat, "give", cents=20)
    table.wait(15)
    assert [row["payoff"] for row in table.events("Gave")] == [32, 32, 32, 20]
