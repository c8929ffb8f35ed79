"""Commands over a real socket to a real server."""

import asyncio
import json
import re

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.people import everyone, reach, sleep_until, to_discussion, until

ENTRIES = "SELECT count(*) FROM rooms_logentry JOIN rooms_room r ON r.id = room_id JOIN studies_study s ON s.id = study_id WHERE slug = '{}'"  # noqa: E501


async def test_a_resend_after_a_lost_reply_and_a_double_click_each_count_once(site):
    slug = site.study()
    one, *others = team = await site.team(slug)
    await everyone(team, "ready")
    await asyncio.gather(*(person.do("answer", choice="B") for person in others))
    step = one.step
    await one.send("answer", id="lost", choice="A")
    await reach(others, step + 1)
    await one.connect()
    await one.do("answer", id="lost", step=step, choice="A")

    await one.do("pick", choice="B")
    clicks = [await one.send("submit", step=step + 1, choice="B") for _ in range(2)]
    assert await one.reply(clicks[0]) is None
    assert "too late" in await one.reply(clicks[1])
    tables = await site.export(slug)
    assert [row["choice"] for row in tables["answers"] if row["seat"] == "1"] == ["A"]
    assert len(tables["team_answers"]) == 1
    assert one.step == step + 2


async def test_one_seat_in_two_tabs_counts_once_and_both_show_the_first_answer(site):
    slug = site.study({"seats": 2})
    one, _ = team = await site.team(slug, 2)
    tab = site.person(slug)
    tab.path = one.path
    await everyone(team, "ready")
    await tab.connect()
    await until(lambda: tab.step)
    refusals = await asyncio.gather(
        one.attempt("answer", choice="A"), tab.attempt("answer", choice="B")
    )
    (answer,) = (await site.export(slug))["answers"]
    assert refusals.pop("AB".index(answer["choice"])) is None
    assert "first answer stands" in refusals[0]
    assert one.regions["task"] == tab.regions["task"]
    assert re.search(rf'value="{answer["choice"]}"\s+required\s+checked', tab.regions["task"])


async def test_an_answer_near_the_deadline_is_either_acknowledged_and_scored_or_refused(site):
    slug = site.study({"seats": 10, "private_seconds": 2})
    team = await site.team(slug, 10)
    await everyone(team, "ready")
    step, deadline = team[0].step, team[0].deadline
    offsets = [-1, -0.05, -0.02, -0.005, -0.001, 0, 0.001, 0.005, 0.02, 0.05]

    async def answer(person, offset):
        await sleep_until(deadline + offset)
        return await person.attempt("answer", step=step, choice="C")

    refusals = await asyncio.gather(*map(answer, team, offsets))
    stored = {int(row["seat"]): row["choice"] for row in (await site.export(slug))["answers"]}
    assert stored == {
        p.seat: "" if refusal else "C" for p, refusal in zip(team, refusals, strict=True)
    }
    assert refusals[0] is None
    assert "too late" in refusals[-1]


async def test_a_reconnection_brings_the_whole_chat_or_only_what_the_page_lacks(site):
    one, two = team = await site.team(site.study({"seats": 2, "chat_rate": 500}), 2)
    await to_discussion(team)
    texts = [f"line {number}" for number in range(110)]
    for number, text in enumerate(texts):
        await team[number % 2].do("say", text=text)
    await two.connect()
    await until(lambda: two.messages == texts)
    assert max(len(frame.get("lines", [])) for frame in two.frames) == 100
    await one.connect(f"?lines={len(two.lines) - 3}")
    await until(lambda: one.messages == texts[-3:])


async def test_bad_frames_get_words_and_change_nothing(site):
    slug = site.study({"seats": 2})
    one, two = team = await site.team(slug, 2)
    await to_discussion(team)
    before, seen = site.sql(ENTRIES.format(slug)), len(two.frames)
    say = {"id": "x", "step": one.step, "do": "say", "text": "hello"}
    for frame, command_id, words in [
        ("{", None, "could not be read"),
        ("[1]", None, "could not be read"),
        ("[" * 4000, None, "could not be read"),
        (b"\xff\x00", None, "could not be read"),
        (say | {"id": 7}, None, "could not be read"),
        (say | {"id": "x" * 41}, None, "could not be read"),
        (say | {"id": "a\0"}, None, "could not be read"),
        (say | {"text": "\ud800"}, None, "could not be read"),
        (say | {"text": "x" * 100_000}, None, "too long"),
        (say | {"step": "3"}, "x", "could not be read"),
        (say | {"step": 1}, "x", "too late"),
        (say | {"do": ["say"]}, "x", "no such action"),
        (say | {"do": "win"}, "x", "no such action"),
        (say | {"text": {"a": 1}}, "x", "“text”"),
        (say | {"text": "x" * 301}, "x", "at most 300 characters"),
        (say | {"seat": 2}, "x", "your own seat"),
        ({"id": "x", "step": one.step, "do": "ready"}, "x", "at this point"),
    ]:
        await one.socket.send(json.dumps(frame) if isinstance(frame, dict) else frame)
        assert words in await one.reply(command_id), frame
    assert site.sql(ENTRIES.format(slug)) == before
    assert not any("regions" in frame or "lines" in frame for frame in two.frames[seen:])
    await one.do("say", text="still here")


async def test_a_flood_is_refused_then_cut_off_and_the_teammate_plays_on(sqlite_site):
    one, two = team = await sqlite_site.team(sqlite_site.study({"seats": 2}), 2)
    await to_discussion(team)
    frame = {"step": one.step, "do": "pick", "choice": "B"}
    one.socket.transport.pause_reading()
    for number in range(400):
        await one.socket.send(json.dumps(frame | {"id": str(number)}))
    one.socket.transport.resume_reading()
    await asyncio.wait_for(one.reader, 15)
    refusals = [reply["refusal"] for reply in one.replies.values()]
    assert 50 < refusals.count(None) < 200
    assert "too fast" in refusals[-1]
    await two.do("pick", choice="C")


async def test_a_seat_has_at_most_five_sockets_and_the_oldest_is_told(sqlite_site):
    slug = sqlite_site.study({"seats": 2})
    one, _ = await sqlite_site.team(slug, 2)
    tabs = [sqlite_site.person(slug) for _ in range(5)]
    for tab in tabs:
        tab.path = one.path
        await tab.connect()
    await until(lambda: any(frame.get("replaced") for frame in one.frames))
    await tabs[0].do("ready")


@pytest.mark.parametrize("origin", ["http://elsewhere.example", "http://127.0.0.1:1", "null"])
async def test_a_socket_from_another_origin_is_refused(sqlite_site, origin):
    person = sqlite_site.person(sqlite_site.study())
    await person.reach_lobby()
    with pytest.raises(InvalidStatus, match="403"):
        await person.connect(origin=origin)


@pytest.mark.parametrize("path", ["/p/not-a-participant/", "/elsewhere/"])
async def test_a_socket_without_a_participants_link_is_refused(sqlite_site, path):
    stranger = sqlite_site.person("none")
    stranger.path = path
    with pytest.raises(InvalidStatus, match="403"):
        await stranger.connect()
