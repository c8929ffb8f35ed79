from swaylab.exports.folder import write_export
from swaylab.rehearsals.playing import Rehearsal
from swaylab.studies.files import read_study
from tests.support.people import until
from tests.support.site import read_tables, rows

LOBBY_SECONDS = 8
GAPS = [0, *[1] * 9]
PAY = ("base_cents", "bonus_cents", "waiting_cents", "partial_cents")


async def test_the_same_arrivals_and_seed_give_the_same_rooms_conditions_and_pay(
    sqlite_site, tmp_path
):
    """Two sets of rules, each with two conditions, and people left over."""
    settings = {"seats": 3, "rounds": 1, "questions_per_round": 1, "bonus_cents_per_point": 0}
    slug = sqlite_site.study(
        settings,
        factors={"points_right": [4, 9], "question_seed": [1, 2]},
        seed=5,
        pay={"base_cents": 300, "waiting_cents": 60},
        dropouts={"lobby_seconds": LOBBY_SECONDS},
    )
    staff, people = await sqlite_site.staff(), [sqlite_site.person(slug) for _ in GAPS]
    for number, person in enumerate(people, start=1):
        await person.reach_lobby()
        if number % 3 == 0:
            await until(lambda: person.status == "playing")  # noqa: B023
    await until(lambda: people[-1].status == "unmatched", 3 * LOBBY_SECONDS)
    for room in (1, 2, 3):
        for step in range(1, 6):
            await staff.command(slug, room, "advance", step=step)
    live = await sqlite_site.export(slug)

    design, material = read_study(sqlite_site.folder / f"{slug}.toml")
    write_export(tmp_path, Rehearsal(design, material, len(GAPS), gaps=GAPS).data())
    rehearsed = read_tables(tmp_path)

    def outcomes(tables):
        people = sorted(tables["participants"], key=lambda row: int(row["participant"]))
        return rows(people, "status", "room", "seat", "condition", "waited_for", *PAY)

    assert outcomes(live) == outcomes(rehearsed)
    assert len({row["condition"] for row in live["rooms"]}) == 3
    draws = ("draw", "condition", "room", "filled")
    assert rows(live["assignments"], *draws) == rows(rehearsed["assignments"], *draws)
