import asyncio
from collections import Counter

from tests.support.people import sleep_until, until


async def test_nobody_is_seated_with_someone_who_has_just_gone_silent(site):
    slug = site.study()
    silent, *live, fifth = [site.person(slug) for _ in range(5)]
    for person in (silent, *live[:2]):
        await person.reach_lobby()
    await until(lambda: "3 of 4 players" in silent.regions.get("team", ""))
    await live[2].consent()
    await live[2].check()
    silent.silent = True
    await asyncio.sleep(0.1)  # For an answer that is on its way.
    await live[2].connect()
    await until(lambda: "4 of 4" in live[2].regions.get("team", ""))
    await until(lambda: "3 of 4" in live[2].regions["team"])
    assert {person.status for person in live} == {"waiting"}

    await fifth.reach_lobby()
    await until(lambda: all(person.status == "playing" for person in (*live, fifth)))
    assert silent.status == "waiting"


async def test_someone_who_closes_the_page_is_not_counted(site):
    slug = site.study({"seats": 3})
    leaver, stayer, late = [site.person(slug) for _ in range(3)]
    await leaver.reach_lobby()
    await stayer.reach_lobby()
    await until(lambda: "2 of 3" in stayer.regions.get("team", ""))
    await leaver.disconnect()
    await until(lambda: "first of 3" in stayer.regions["team"])
    await late.reach_lobby()
    await until(lambda: "2 of 3" in stayer.regions["team"])
    await leaver.connect()
    await until(lambda: stayer.status == "playing")


async def test_when_the_fourth_arrives_at_the_timeout_each_is_playing_or_released(site):
    offsets = [-1, -0.1, -0.05, -0.01, 0, 0.05, 1.5]
    slugs = [site.study(dropouts={"lobby_seconds": 3}, pay={"waiting_cents": 50}) for _ in offsets]

    async def race(slug, offset):
        *three, fourth = people = [site.person(slug) for _ in range(4)]
        await fourth.consent()
        await asyncio.gather(*(person.reach_lobby() for person in three))
        await until(lambda: all(person.regions for person in three))
        await sleep_until(min(person.deadline for person in three) + offset)
        await fourth.check()
        await fourth.connect()
        await until(lambda: all(person.status != "waiting" for person in people))
        return {person.status for person in people}

    outcomes = await asyncio.gather(*map(race, slugs, offsets))
    assert outcomes[-1] == {"unmatched"}
    for slug, outcome in zip(slugs, outcomes, strict=True):
        rows = (await site.export(slug))["participants"]
        expected = ("playing", "1", "0") if outcome == {"playing"} else ("unmatched", "", "50")
        assert [(row["status"], row["room"], row["waiting_cents"]) for row in rows] == [
            expected
        ] * 4


async def test_someone_left_alone_is_told_paid_and_given_a_code(sqlite_site):
    design = {"dropouts": {"lobby_seconds": 1}, "pay": {"waiting_cents": 75, "currency": "GBP"}}
    person = sqlite_site.person(
        sqlite_site.study(recruitment={"codes": {"unmatched": "ALONE"}}, **design)
    )
    await person.reach_lobby()
    await until(lambda: person.status == "unmatched")
    page = await person.page()
    assert all(words in page for words in ("could not find you a place", "£0.75", "ALONE"))


async def test_the_export_says_which_conditions_someone_without_a_room_waited_for(sqlite_site):
    slug = sqlite_site.study(dropouts={"lobby_seconds": 1}, factors={"seats": [2, 6]})
    person = sqlite_site.person(slug)
    await person.reach_lobby()
    await until(lambda: person.status == "unmatched")
    [row] = (await sqlite_site.export(slug))["participants"]
    assert row["waited_for"] in ('["seats=2"]', '["seats=6"]') and not row["condition"]


async def test_a_hundred_people_at_once_on_two_servers_make_25_rooms_of_four(own_site):
    urls = [own_site.serve().url for _ in range(2)]
    slug = own_site.study()
    await own_site.team(slug, 100, urls)
    tables = await own_site.export(slug)
    assert Counter(row["room"] for row in tables["participants"]) == {
        str(room): 4 for room in range(1, 26)
    }
    assert len({(row["room"], row["seat"]) for row in tables["participants"]}) == 100
    assert len(tables["rooms"]) == 25
