"""Who is there, as servers see it and as teammates are told."""

import asyncio

from tests.support.people import everyone, reach, until
from tests.support.site import rows

SLOW = {"private_seconds": 200, "question_seconds": 400, "idle_seconds": 600}


async def told(person, words):
    await until(lambda: words in person.regions.get("away", ""), 30)


async def test_a_team_on_two_servers_goes_on_without_a_closed_browser(own_site):
    urls = [own_site.serve().url for _ in range(2)]
    slug = own_site.study(SLOW | {"absent_seconds": 2})
    *present, absent = team = await own_site.team(slug, 4, urls)
    await everyone(team, "ready")
    await absent.disconnect()
    await everyone(present, "answer", choice="A")
    for person in present:
        await told(person, "You can go on without them")
    await present[0].do("submit", choice="A")
    absent.url = urls[absent.url == urls[0]]
    await absent.connect()
    await until(lambda: not any(person.regions["away"] for person in present))
    tables = await own_site.export(slug)
    assert rows(tables["team_answers"], "choice", "absent_seats") == [("A", "4")]
    assert rows(tables["presence"], "seat", "presence") == [("4", "disconnected"), ("4", "present")]


async def test_a_dead_network_is_noticed_though_nothing_closes(sqlite_site):
    one, two = await sqlite_site.team(sqlite_site.study(SLOW | {"seats": 2}), 2)
    two.silent = True
    await told(one, "is disconnected")
    assert not two.reader.done()
    two.silent = False
    await two.socket.send("pong")
    await until(lambda: not one.regions["away"])


async def test_a_reload_leaves_no_trace(sqlite_site):
    slug = sqlite_site.study(SLOW | {"seats": 2, "absent_seconds": 1})
    one, _ = await sqlite_site.team(slug, 2)
    for _ in range(5):
        await one.disconnect()
        await asyncio.sleep(1)
        await one.connect()
    assert (await sqlite_site.export(slug))["presence"] == []


async def test_a_held_form_counts_at_the_deadline_and_goes_with_a_withdrawal(sqlite_site):
    slug = sqlite_site.study({"seats": 3, "stage_seconds": 6}, game="publicgoods")
    leaver, holder, fumbler = team = await sqlite_site.team(slug, 3)
    for person in team:
        await person.do("swaylab:hold", command="give", form={"cents": 17})
    for form in ({"cents": 21}, "text", None):
        assert await fumbler.attempt("swaylab:hold", command="give", form=form)
    await leaver.withdraw()
    await reach([holder], 2)
    held = (
        "SELECT count(*) FROM rooms_logentry e JOIN rooms_room r ON r.id = e.room_id "
        f"JOIN studies_study s ON s.id = r.study_id WHERE slug = '{slug}' "
        """AND events LIKE '%"DraftHeld",{"seat":%d,"command":"give","form":{"cents"%'"""
    )
    await until(lambda: sqlite_site.sql(held.replace("%d", "1")) == [(0,)])
    assert sqlite_site.sql(held.replace("%d", "2")) == [(1,)]
    contributions = (await sqlite_site.export(slug))["contributions"]
    assert rows(contributions, "seat", "cents", "sent_by_deadline")[:2] == [
        ("2", "17", "1"),
        ("3", "", "0"),
    ]
