import pytest

from swaylab.engine.commands import Refusal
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
    assert [left["bonus_cents"] for left in table.events("SeatLeft")] == [15, 25, 35, 35]
