"""Deadlines, crashes and several servers."""

import asyncio
import time

import pytest

from tests.support.people import everyone, reach, sleep_until, to_discussion, until

QUICK = {
    "seats": 2,
    "questions_per_round": 1,
    "welcome_seconds": 1,
    "private_seconds": 1,
    "question_seconds": 2,
    "feedback_seconds": 1,
    "first_survey_seconds": 1,
}
RUNNING = "SELECT count(*) FROM rooms_room WHERE status = 'running'"


async def test_each_deadline_fires_once_on_two_servers_with_nobody_connected(own_site):
    own_site.serve(), own_site.serve()
    slug = own_site.study(QUICK, pay={"base_cents": 150})
    people = [own_site.person(slug) for _ in range(2)]
    await asyncio.gather(*(person.reach_lobby() for person in people))
    await until(lambda: all(person.status == "playing" for person in people))
    await asyncio.gather(*(person.disconnect() for person in people))
    await until(lambda: own_site.sql(RUNNING) == [(0,)], 30)
    tables = await own_site.export(slug)
    assert [(row["stage"], row["ended_by"]) for row in tables["stages"]] == [
        (stage, "deadline") for stage in ("welcome", "private", "discussion", "feedback", "survey")
    ]
    assert [(row["status"], row["base_cents"]) for row in tables["participants"]] == [
        ("finished", "150")
    ] * 2


async def test_kill_9_loses_nothing_acknowledged_and_the_lost_time_is_given_back(own_site):
    own_site.environment["SWAYLAB_COMMAND_RATE"] = "10000"
    server = own_site.serve()
    slug = own_site.study({"private_seconds": 5, "question_seconds": 6, "chat_rate": 10000})
    team = await own_site.team(slug)
    await to_discussion(team)
    step, deadline, sent = team[0].step, team[0].deadline, {}
    for number in range(150):
        for person in team:
            sent[person, f"{person.seat}.{number}"] = None
            await person.send("say", id=f"{person.seat}.{number}", text=f"{person.seat}.{number}")
    await until(lambda: all(len(person.replies) >= 5 for person in team))
    server.kill()
    killed_at = time.time()
    await asyncio.gather(*(person.reader for person in team))
    seen = {text for person in team for text in (*person.replies, *person.messages)}
    assert seen <= {row["text"] for row in (await own_site.export(slug))["messages"]}

    await sleep_until(deadline + 0.5)
    own_site.serve(port=server.port)
    restarted_at = time.time()
    for person in team:
        await person.connect()
    await reach(team, step)
    assert team[0].step == step
    assert team[0].deadline - restarted_at == pytest.approx(deadline - killed_at, abs=1.5)
    for person, text in sent:
        await person.send("say", id=text, text=text)
    await until(lambda: all(len(person.messages) == len(sent) for person in team))
    await reach(team, step + 1)

    tables = await own_site.export(slug)
    assert sorted(row["text"] for row in tables["messages"]) == sorted(text for _, text in sent)
    longest = max(tables["outages"], key=lambda outage: float(outage["lost"]))
    assert longest["stage"] == "discussion"
    assert float(longest["lost"]) == pytest.approx(restarted_at - killed_at, abs=1.5)
    assert len(tables["team_answers"]) == 1


async def test_the_last_answer_the_deadline_and_an_advance_on_two_servers_score_once(own_site):
    own_site.serve()
    staff = await own_site.staff(own_site.serve().url)
    slug = own_site.study({"seats": 2, "private_seconds": 2})
    await staff.http.get(f"/console/{slug}/")
    teams = [await own_site.team(slug, 2) for _ in range(6)]

    async def collide(number, team):
        await everyone(team, "ready")
        await team[0].do("answer", choice="A")
        step = team[0].step
        await sleep_until(team[0].deadline - 0.008 * number)
        page, refusal = await asyncio.gather(
            staff.command(slug, number, "advance", step=step),
            team[1].attempt("answer", step=step, choice="B"),
        )
        page.raise_for_status()
        await reach(team, step + 1)
        return ["A", "" if refusal else "B"]

    expected = await asyncio.gather(*map(collide, range(1, 7), teams))
    tables = await own_site.export(slug)
    assert [row["choice"] for row in tables["answers"]] == [c for pair in expected for c in pair]
    assert [row["stage"] for row in tables["stages"]] == ["welcome", "private"] * 6


async def test_an_advance_ends_the_stage_it_was_meant_for_and_is_recorded(site):
    slug = site.study({"seats": 2})
    team, staff = await site.team(slug, 2), await site.staff()
    assert 'name="step" value="1"' in (await staff.http.get(f"/console/{slug}/rooms/1/")).text
    for _ in range(2):
        await staff.command(slug, 1, "advance", step=1)
    await reach(team, 2)
    assert [row["ended_by"] for row in (await site.export(slug))["stages"]] == ["experimenter"]


@pytest.mark.parametrize("hints", [False, True])
async def test_a_team_split_across_two_servers_sees_one_game(own_site, hints, request):
    if hints:
        own_site.environment["REDIS_URL"] = request.getfixturevalue("redis_url")
    urls = [own_site.serve().url for _ in range(2)]
    slug = own_site.study({"chat_rate": 100})
    team = await own_site.team(slug, urls=urls)
    await to_discussion(team)

    async def talk(person):
        for number in range(15):
            await person.do("say", text=f"{person.seat}.{number}")
        await person.do("pick", choice="ABCD"[person.seat - 1])

    await asyncio.gather(*map(talk, team))
    stored = [row["text"] for row in (await own_site.export(slug))["messages"]]
    assert len(set(stored)) == len(stored) == 60
    await until(lambda: all(person.messages == stored for person in team))
    await until(
        lambda: all(p.regions[letter].count("data-seat") == 1 for p in team for letter in "ABCD")
    )


async def test_nothing_is_shown_or_acknowledged_while_the_database_refuses_writes(own_site):
    own_site.serve()
    slug = own_site.study({"seats": 2})
    one, two = team = await own_site.team(slug, 2)
    await to_discussion(team)
    own_site.sql("ALTER TABLE rooms_logentry RENAME TO away")
    await one.send("say", id="kept", text="hello")
    await asyncio.wait_for(one.reader, 15)
    assert (one.replies, one.messages, two.messages) == ({}, [], [])

    own_site.sql("ALTER TABLE away RENAME TO rooms_logentry")
    await one.connect()
    await one.do("say", id="kept", step=two.step, text="hello")
    await until(lambda: one.messages == two.messages == ["hello"])
    assert len((await own_site.export(slug))["messages"]) == 1


async def test_simulated_teammates_play_live_and_are_flagged(site):
    settings = QUICK | {"seats": 4, "private_seconds": 2, "question_seconds": 5}
    slug = site.study(settings, simulated_seats=3)
    (person,) = await site.team(slug, 1)
    await until(lambda: person.status == "finished", 30)
    assert "3 of the other players were computer programs" in await person.page()
    tables = await site.export(slug)
    assert [row["simulated_seats"] for row in tables["rooms"]] == ["3"]
    for row in tables["seats"]:
        is_bot = int(row["seat"]) != person.seat
        assert (row["simulated"] == "1", int(row["commands"]) > 0) == (is_bot, is_bot)
