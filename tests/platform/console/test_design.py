import tomllib
from html import unescape

import pytest

from swaylab import plugins
from tests.support.people import to_discussion

BANK = "question;a;b;c;d;answer\n" + "".join(f"Is it {n}?;w;x;y;z;B\n" for n in range(3))


async def design_of(staff, slug):
    return tomllib.loads((await staff.http.get(f"/console/{slug}/file/")).text)


@pytest.mark.parametrize("game", sorted(plugins.registered("games").names))
async def test_saving_any_form_unchanged_changes_nothing(sqlite_site, game):
    staff, slug = await sqlite_site.staff(), f"unchanged-{game}"
    await staff.post("/new/", {"title": "T", "slug": slug, "source": game})
    await staff.post(f"/console/{slug}/design/", {"builtin": "tipi"})
    before = await design_of(staff, slug)
    tipi = f"questionnaires/{len(before['questionnaires']) - 1}"
    parts = ["texts", "teams", "settings", "pay", "dropouts", "recruitment", "factors"]
    parts += [
        tipi,
        f"{tipi}/questions/0",
        f"{tipi}/scales/1",
        *["conditions/1"] * bool(before["conditions"]),
    ]
    for part in parts:
        assert "Saved as version 1" in (await staff.edit(slug, part)).text, part
        assert await design_of(staff, slug) == before, part


async def test_a_mistake_is_shown_beside_its_field_and_nothing_is_saved(sqlite_site):
    slug, staff = sqlite_site.study(status="draft"), await sqlite_site.staff()
    before = await design_of(staff, slug)
    for part, changes, words in [
        ("settings", {"seats": 11}, 'id="id_seats_error"'),
        ("settings", {"advisers": "0.5 2"}, 'id="id_advisers_error"'),
        ("settings", {"private_seconds": 200}, "must be more than private_seconds"),
        ("settings", {"rounds": 50}, "need 100 questions"),
        ("recruitment", {"links.finished": "ftp://x"}, 'id="id_links.finished_error"'),
        ("factors", {"factor1": "rounds", "levels1": "1\nmany"}, 'id="id_levels1_error"'),
        ("factors", {"factor1": "rounds", "levels1": "1"}, "at least 2"),
        ("conditions/new", {"name": "a", "set-chips": 1}, 'id="id_set-chips_error"'),
    ]:
        assert words in (await staff.edit(slug, part, **changes)).text, changes
    assert await design_of(staff, slug) == before


async def test_conditions_and_questionnaires_are_built_without_code(sqlite_site):
    slug, staff = sqlite_site.study(status="draft"), await sqlite_site.staff()
    levels = {
        "factor1": "advisers",
        "levels1": "none\r\n0.5, 0.9",
        "factor2": "shuffle_options",
        "levels2": "yes\r\nno",
    }
    await staff.edit(slug, "factors", **levels)
    assert (await design_of(staff, slug))["factors"] == {
        "advisers": [[], [0.5, 0.9]],
        "shuffle_options": [True, False],
    }
    await staff.edit(slug, "factors", factor1="", factor2="")
    await staff.edit(
        slug, "conditions/new", name="alone", **{"set-advisers": "none", "set-draw_questions": "no"}
    )
    await staff.edit(slug, "questionnaires/new", name="exit", title="Exit", when="after")
    for name in ("first", "second", "third"):
        await staff.edit(
            slug, "questionnaires/0/questions/new", name=name, text="?", options="x\r\ny"
        )
    await staff.edit(slug, "questionnaires/0/questions/2", action="up")
    await staff.edit(slug, "questionnaires/0/questions/0", action="delete")
    design = await design_of(staff, slug)
    assert design["conditions"][0]["settings"] == {"advisers": [], "draw_questions": False}
    assert [q["name"] for q in design["questionnaires"][0]["questions"]] == ["third", "second"]


async def test_an_upload_is_previewed_first_and_a_bad_row_imports_nothing(sqlite_site):
    slug, staff = sqlite_site.study(status="draft"), await sqlite_site.staff()
    path, before = f"/console/{slug}/material/questions/", await design_of(staff, slug)
    bad = await staff.post(path, files={"file": ("bank.csv", BANK + "Oops?;w;x;y;z;E\n")})
    assert "bank.csv" in bad.text
    assert "line 5" in bad.text
    assert "Is it 2?" in (await staff.post(path, files={"file": ("bank.csv", BANK)})).text
    assert await design_of(staff, slug) == before
    await staff.post(path, {"confirm": "yes"})
    assert len((await design_of(staff, slug))["material"]["questions"]) == 3


async def test_going_live_freezes_the_design_and_each_row_names_its_version(site):
    slug, staff = site.study({"seats": 2}, "draft"), await site.staff()
    early = site.person(slug)
    assert "not open" in (await early.http.get(early.link)).text
    await staff.post(f"/console/{slug}/status/", {"status": "live"})
    first = [site.person(slug) for _ in "12"]
    for person in first:
        await person.consent()
    assert "Give a reason" in (await staff.edit(slug, "settings", points_right=7)).text
    await staff.edit(slug, "settings", points_right=7, reason="Too stingy")
    assert (
        "cannot be a pilot again"
        in (
            await staff.post(f"/console/{slug}/status/", {"status": "pilot"}, follow_redirects=True)
        ).text
    )
    second = await site.team(slug, 2)
    for person in first:
        await person.reach_lobby()
    for person in first:
        await person.enter_room()
    for team in (second, first):
        await to_discussion(team)
    answers = (await site.export(slug))["answers"]
    assert [row["version"] for row in answers] == ["2", "2", "1", "1"]
    page = unescape((await staff.http.get(f"/console/{slug}/")).text)
    assert "Too stingy" in page
    assert "settings.points_right: 4 → 7" in page
    assert (
        "Edited settings, giving version 2"
        in (await staff.http.get(f"/console/{slug}/people/")).text
    )


async def test_a_preview_plays_a_chosen_condition_and_leaves_no_trace(sqlite_site):
    slug = sqlite_site.study(
        status="draft", factors={"points_right": [4, 9]}, pay={"base_cents": 100}
    )
    staff, person = await sqlite_site.staff(), sqlite_site.person(slug)
    page = await staff.post(f"/console/{slug}/design/", {"preview": "points_right=9"})
    assert "scores +9" in page.text
    person.path = page.url.path
    await person.page()
    await person.check()
    await person.connect()
    await person.enter_room()
    await staff.command(slug, 1, "remove", seat=person.seat)
    assert "Saved as version 1" in (await staff.edit(slug, "settings", rounds=2)).text
    tables = await sqlite_site.export(slug)
    assert tables["participants"] == tables["rooms"] == tables["assignments"] == []
    assert "Nobody has earned" in (await staff.http.get(f"/console/{slug}/pay/")).text


async def test_a_clone_is_a_draft_with_the_same_design_and_new_codes(sqlite_site):
    slug = sqlite_site.study(recruitment={"codes": {"finished": "OLD"}}, factors={"rounds": [1, 2]})
    staff = await sqlite_site.staff()
    assert "This is a draft" in (await staff.post(f"/console/{slug}/clone/")).text
    original, copy = await design_of(staff, slug), await design_of(staff, f"{slug}-2")
    original["recruitment"]["codes"] = {}
    assert copy == original | {"slug": f"{slug}-2"}
