import asyncio
import re

from tests.platform.languages.wording import vocabulary, words
from tests.support.people import everyone, reach, until

QUESTION = {"category": "", "difficulty": "easy", "text": "1 + 1?", "answer": 0}
STUDY = {
    "title": "T",
    "pay": {"currency": "EUR", "base_cents": 250},
    "questionnaires": [{"builtin": "demographics"}, {"builtin": "tipi", "when": "after"}],
    "material": {"questions": [QUESTION | {"options": ["2", "3", "4", "5"]}]},
}
SETTINGS = {"seats": 2, "questions_per_round": 1}


def keep_everything_shown(person, shown):
    async def keep(response):
        shown.append((await response.aread()).decode())

    person.http.event_hooks["response"].append(keep)


async def play(site, slug):
    """Every page, region, chat line and refusal that a team of two gets from consent to pay."""
    team, shown = [site.person(slug), site.person(slug)], []

    async def enter(person):
        keep_everything_shown(person, shown)
        await person.consent()
        await person.answer(age="30", gender="Female")
        await person.check(check0=0)
        await person.check(attempt=2)
        await person.connect()
        in_lobby = person.frames
        await person.enter_room()
        return in_lobby

    frames = [frame for seen in await asyncio.gather(*map(enter, team)) for frame in seen]
    await everyone(team, "ready")
    await everyone(team, "answer", choice="A")
    refusals = [await team[0].attempt("say", text=text) for text in (" ", "1" * 400)]
    await team[0].do("say", text="2!")
    await team[0].do("consult", adviser=1)
    step = team[0].step
    await team[0].do("submit", choice="A")
    await reach(team, step + 1)
    await everyone(team, "ready")
    refusals.append(await team[0].attempt("report", chips={"1": 1, "2": 1}))
    await asyncio.gather(*(person.do("report", chips={"1": 50, "2": 50}) for person in team))
    await until(lambda: all(person.status == "finished" for person in team))
    for person in team:
        await person.answer(**{f"tipi_{number}": 4 for number in range(1, 11)})
        await person.http.get(f"{person.path}withdraw/")
    for frame in frames + team[0].frames + team[1].frames:
        shown += [*frame.get("regions", {}).values(), *frame.get("lines", [])]
    assert all(refusals)
    return re.sub(r'id="code">\w+', ">", " ".join(shown + refusals))


async def test_a_german_and_a_spanish_game_run_together_with_no_english(sqlite_site):
    slugs = {code: sqlite_site.study(SETTINGS, language=code, **STUDY) for code in ("de", "es")}
    games = await asyncio.gather(*(play(sqlite_site, slug) for slug in slugs.values()))
    for language, html in zip(slugs, games, strict=True):
        assert words(html) - vocabulary(language) == set() and len(words(html)) > 300
        assert set(re.findall(r'<html lang="(\w+)"', html)) == {language}
        assert "2,50\u00a0€" in html
    tables = await sqlite_site.export(slugs["de"])
    assert {row["status"] for row in tables["participants"]} == {"finished"}
    assert {row["answer"] for row in tables["responses"] if row["question"] == "gender"} == {
        "Female"
    }
    assert "Blue" in str(tables) and "Blau" not in str(tables)


async def test_simulated_teammates_chat_in_the_studys_language(sqlite_site):
    quick = {"seats": 10, "welcome_seconds": 1, "private_seconds": 2, "question_seconds": 16}
    person = sqlite_site.person(sqlite_site.study(quick, language="es", simulated_seats=9))
    await person.reach_room()
    await until(lambda: len(person.messages) >= 2, 45)
    assert words("".join(person.lines)) <= vocabulary("es")


async def test_error_pages_are_in_the_studys_language_or_else_the_browsers(sqlite_site):
    person = sqlite_site.person(sqlite_site.study(language="es"))
    await person.consent()
    person.http.headers["Accept-Language"] = "de-AT,de;q=0.9"
    pages = [
        (await person.http.post(person.link), 403, "es"),
        (await person.http.post(person.path), 403, "es"),
        (await person.http.get(f"{person.path}nothing/"), 404, "es"),
        (await person.http.get(f"{person.path[:-4]}/"), 404, "de"),
    ]
    for page, status, language in pages:
        assert (page.status_code, re.search(r'lang="(\w+)"', page.text)[1]) == (status, language)
        assert words(page.text) <= vocabulary(language)
    assert 'lang="en"' in (await person.http.get("/nothing/")).text


async def test_english_material_in_a_german_study_is_warned_of_before_going_live(sqlite_site):
    staff, warning = await sqlite_site.staff(), "would read the built-in items in English"
    german = {"game": "groupchoice", "language": "de"}
    own = {"items": [{"title": f"Thema {number}"} for number in range(6)]}
    assert warning in sqlite_site.run("loadstudy", sqlite_site.write_study(**german))
    for design, warnings in [
        (german, 2),  # On the page, and in the question that the button asks.
        (german | {"material": own}, 0),
        (german | {"language": "en"}, 0),
    ]:
        slug = sqlite_site.study(status="draft", **design)
        assert (await staff.http.get(f"/console/{slug}/")).text.count(warning) == warnings
