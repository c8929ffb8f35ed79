import asyncio

from tests.support.people import everyone, to_discussion, until


async def test_an_experimenter_steers_a_room_and_each_step_is_logged(site):
    slug, staff = site.study({"seats": 3}), await site.staff()
    one, _, three = team = await site.team(slug, 3)
    await everyone(team, "ready")
    deadline = one.deadline
    await staff.command(slug, 1, "announce", text="<b>Hold on</b>")
    await staff.command(slug, 1, "pause")
    await until(lambda: "Paused" in one.regions["clock"])
    assert "&lt;b&gt;Hold on" in one.regions["bulletin"]
    assert "paused" in await one.attempt("answer", choice="A")
    await staff.command(slug, 1, "resume")
    await staff.command(slug, 1, "add_time", seconds=100)
    await until(lambda: "Paused" not in one.regions["clock"] and one.deadline > deadline + 100)
    assert "greater than 0" in (await staff.command(slug, 1, "add_time", seconds=-5)).text
    await staff.command(slug, 1, "remove", seat=3)
    await until(lambda: three.status == "removed")
    await staff.command(slug, 1, "advance", step=2)
    tables = await site.export(slug)
    actions = ["announce", "pause", "resume", "add_time", "advance"]
    assert [row["action"] for row in tables["interventions"]] == actions
    assert [(row["vacated"], row["outcome"]) for row in tables["dropouts"]] == [("3", "removed")]
    assert (await staff.http.get(f"/console/{slug}/people/")).text.count("In room 1:") == 6


async def test_the_monitor_shows_the_lobby_and_who_is_disconnected_or_idle(sqlite_site):
    settings = {"seats": 2, "welcome_seconds": 1, "private_seconds": 1}
    slug, staff = sqlite_site.study(settings, target=8), await sqlite_site.staff()
    _, two = await sqlite_site.team(slug, 2)
    await two.disconnect()
    await sqlite_site.person(slug).reach_lobby()
    expected = ("Orange disconnected", "Blue idle", "discussion, round 1", "1 waiting", "2 of 8")
    async with asyncio.timeout(20):
        while True:
            page = (await staff.http.get(f"/console/{slug}/monitor/")).text
            if all(words in page for words in expected):
                break
            await asyncio.sleep(0.3)
    assert "Blue disconnected" not in page


async def test_watching_and_replay_show_what_that_seat_saw_then(sqlite_site):
    slug, staff = sqlite_site.study({"seats": 2}), await sqlite_site.staff()
    one, two = team = await sqlite_site.team(slug, 2)
    await everyone(team, "ready")
    await one.do("answer", choice="C")
    seen = {1: one.regions["task"], 2: two.regions["task"]}
    await two.do("answer", choice="A")
    await two.do("say", step=3, text="later words")
    for seat, task in seen.items():
        page = (await staff.http.get(f"/console/{slug}/rooms/1/?seat={seat}&at=4")).text
        assert task in page
        assert seen[3 - seat] not in page
        assert "later words" not in page
    assert "later words" in (await staff.http.get(f"/console/{slug}/rooms/1/?seat=1")).text
    sqlite_site.run("replay", slug, 1, "--seat", 2)
    written = (sqlite_site.folder / f"{slug}-room-1.html").read_text(encoding="utf-8")
    assert (written.count("<figure>"), seen[2] in written, "later words" in written) == (
        3,
        True,
        True,
    )
    assert "no seat 7" in sqlite_site.attempt("replay", slug, 1, "--seat", 7).stderr


async def test_a_watched_room_that_ends_reloads_and_shows_its_last_moment(sqlite_site):
    slug, staff = sqlite_site.study({"seats": 2}), await sqlite_site.staff()
    await to_discussion(await sqlite_site.team(slug, 2))
    path, polling = f"/console/{slug}/rooms/1/", {"HX-Request": "true", "Room-Status": "running"}
    assert "HX-Refresh" not in (await staff.http.get(path, headers=polling)).headers
    await staff.command(slug, 1, "remove", seat=2)
    assert "HX-Refresh" in (await staff.http.get(path, headers=polling)).headers
    page = await staff.read(path)
    assert ">finished<" in page
    assert "in: discussion" in page
