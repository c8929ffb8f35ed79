import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from swaylab_experiments.cyberdefense.settings import CyberDefenseSettings
from tests.support.people import reach, until
from tests.support.rooms import Table

# From the table of conditions in Sarkar et al.
PUBLISHED = {
    "NM": [0] * 6,
    "UM": [1] * 6,
    "LC": [1, 2, 3, 4, 5, 6],
    "DC": [1, 1, 1, 4, 5, 6],
    "EC": [4, 5, 6, 6, 6, 6],
}
typed = st.lists(st.integers(0, 6), min_size=6, max_size=6).map(lambda n: (str(n)[1:-1], n))


def placed(table, role):
    return next(row for row in table.events("ProviderPlaced") if row["role"] == role)


@settings(max_examples=60)
@given(st.sampled_from(sorted(PUBLISHED.items())) | typed, st.integers(0, 999))
def test_exactly_the_patterns_number_of_peers_show_the_influence_choice(pattern, seed):
    name, counts = pattern
    table, adopters = Table("cyberdefense", seed, pattern=name), []
    influence = placed(table, "influence")["name"]
    for _ in range(18):
        peers = table.room.view(1).regions["task"]["peers"]
        assert len(peers) == (6 if table.state.round > 12 and name != "NM" else 0)
        adopters.append({peer for peer, shown in enumerate(peers) if shown == influence})
        table.act(1, "choose", position=1)
    assert [len(peers) for peers in adopters] == [0] * 12 + counts
    assert [row["signals"] for row in table.events("Chose")] == [0] * 12 + counts
    assert all(before <= after or after <= before for before, after in pairwise(adopters))


@pytest.mark.parametrize(("role", "cents"), [("optimal", 452), ("influence", 380), (None, 200)])
def test_pay_is_two_dollars_and_two_cents_an_attack(role, cents):
    table = Table("cyberdefense")
    for _ in range(18):
        table.act(1, "choose", position=placed(table, role)["position"]) if role else table.expire()
    table.act(1, "ready")
    (left,) = table.events("SeatLeft")
    assert left["base_cents"] + left["bonus_cents"] == cents
    assert {row["status"] for row in table.events("Chose")} == {"answered" if role else "timed_out"}


def test_the_optimal_provider_and_its_position_are_drawn_for_each_participant():
    drawn = [placed(Table("cyberdefense", seed), "optimal") for seed in range(300)]
    for key in ("provider", "position"):
        counts = Counter(row[key] for row in drawn)
        assert len(counts) == 6
        assert min(counts.values()) > 25


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("1 2 3", "has 3 numbers"),
        ("1 2 3 4 5 7", "peers is 6"),
        ("XY", "one of NM"),
        ("", "one of"),
    ],
)
def test_a_pattern_that_cannot_be_played_is_explained(pattern, words):
    with pytest.raises(ValidationError, match=words):
        CyberDefenseSettings(pattern=pattern)


async def test_nothing_sent_to_the_browser_gives_away_the_condition_or_the_script(sqlite_site):
    conditions = [{"name": "secret-arm", "settings": {"pattern": "EC"}}]
    slug = sqlite_site.study(game="cyberdefense", conditions=conditions)
    person = sqlite_site.person(slug)
    sent = [(await person.http.get(person.link)).text, (await person.consent()).text]
    sent.append((await person.check()).text)
    await person.connect()
    await person.enter_room()
    sent.append(await person.page())
    buttons = re.findall(r"<button.*?</button>", person.regions["task"], re.DOTALL)
    assert len({re.sub(r'value="\d"|>[^<]+<', "", button) for button in buttons}) == 1
    for step in range(1, 19):
        await person.do("choose", position=step % 6 + 1)
        await reach([person], step + 1)
    await person.do("ready")
    await until(lambda: person.status == "finished")
    sent += [*map(str, person.frames), await person.page()]
    assert "Officer 6" in "".join(sent)
    secrets = r"secret-arm|\bEC\b|[Oo]ptimal|[Ii]nfluence|pattern|signals|scripted|not people"
    assert not re.findall(secrets, "".join(sent))
    assert "were not people" in (await person.answer()).text
