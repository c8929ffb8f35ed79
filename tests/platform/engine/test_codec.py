import pytest

from swaylab.engine.codec import Codec
from swaylab.engine.events import Event
from swaylab.engine.upgrades import RenameEvent, RenameField
from swaylab.errors import UserError


class Gave(Event):
    cents: int
    note: str = "none"


OLD_LOG = '[["Paid", {"dollars": 2, "mood": 1}]]'
UPGRADES = (
    RenameField("Paid", "mood", None),
    RenameEvent("Paid", "Gave"),
    RenameField("Gave", "dollars", "cents", lambda dollars: 100 * dollars),
)


def test_an_old_event_is_upgraded_and_gets_new_fields_defaults():
    assert Codec({"Gave": Gave}, UPGRADES).decode(OLD_LOG) == [Gave(cents=200, note="none")]


def test_an_event_is_upgraded_only_from_the_version_that_wrote_it():
    rescaled = (RenameField("Gave", "cents", "cents", lambda cents: 10 * cents),)
    before, after = Codec({"Gave": Gave}, ()), Codec({"Gave": Gave}, rescaled)
    assert after.decode(before.encode([Gave(cents=1)])) == [Gave(cents=10)]
    assert after.decode(after.encode([Gave(cents=1)])) == [Gave(cents=1)]
    with pytest.raises(UserError, match="later version"):
        before.decode(after.encode([Gave(cents=1)]))


def test_a_change_that_was_not_declared_is_named():
    with pytest.raises(UserError, match="no event Paid"):
        Codec({"Gave": Gave}, ()).decode(OLD_LOG)
