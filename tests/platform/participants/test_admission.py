import asyncio

import pytest

from tests.support.paying import ALONE, RECRUITERS, finish, payment_files
from tests.support.people import until
from tests.support.site import rows


async def arrive(person, query=None):
    link = person.link if query is None else person.link.partition("?")[0] + query
    await person.http.get("/signin/")  # For a CSRF cookie, which a page without a form lacks.
    await person.http.get(link)
    return await person.post(link, {"consent": "yes"})


@pytest.mark.parametrize(
    ("service", "query"), [("open", "?participant=17"), ("prolific", "?PROLIFIC_PID=5f3a")]
)
async def test_an_id_alone_gives_another_browser_nothing(sqlite_site, service, query):
    slug = sqlite_site.study(recruitment=RECRUITERS[service])
    owner = sqlite_site.person(slug, f"{query}&SESSION_ID=secret")
    await owner.consent()
    for guess in ("", "&SESSION_ID=wrong", "&SESSION_ID="):
        page = await arrive(sqlite_site.person(slug, query + guess))
        assert "used in another browser" in page.text
        assert owner.path not in f"{page.url}{page.text}"
    assert (await arrive(owner, query)).url.path == owner.path
    with_proof = await arrive(sqlite_site.person(slug, f"{query}&SESSION_ID=secret"))
    assert (with_proof.url.path == owner.path) == (service == "prolific")
    assert (await sqlite_site.person(slug).http.get(owner.path)).url.path == owner.path


async def test_a_release_admits_one_new_browser_and_no_link_preview(site):
    slug, staff = site.study(), await site.staff()
    owner, preview, new, later = (site.person(slug, "?participant=17") for _ in range(4))
    await owner.consent()
    assert owner.path in (await staff.post(await staff.find(slug, "17"), {"do": "let_in"})).text
    assert owner.path not in (await preview.http.get(preview.link)).text
    assert (await arrive(new)).url.path == owner.path
    assert (await arrive(new)).url.path == owner.path
    assert "used in another browser" in (await arrive(later)).text


async def test_one_browser_takes_part_once_even_all_at_once(site):
    slug = site.study()
    person = site.person(slug)
    await person.http.get(person.link)
    links = [f"{person.link}?participant=me{number}" for number in range(20)]
    pages = await asyncio.gather(*(person.post(link, {"consent": "yes"}) for link in links))
    assert sum("can be used only once" in page.text for page in pages) == 19
    assert rows((await site.export(slug))["participants"], "flags") == [("tried_again",)]


@pytest.mark.parametrize(("status", "shared"), [("pilot", False), ("live", True)])
async def test_where_a_browser_can_be_shared_repeats_are_flagged_and_not_paid_unseen(
    sqlite_site, status, shared
):
    slug = sqlite_site.study(
        ALONE,
        status,
        game="cyberdefense",
        questionnaires=[],
        recruitment={"shared_computers": shared},
    )
    first, second = (sqlite_site.person(slug, f"?participant={name}") for name in "ab")
    await finish(first)
    second.http.cookies.update(first.http.cookies)
    await finish(second)
    flags = [row["flags"].split() for row in (await sqlite_site.export(slug))["participants"]]
    assert ["same_browser" in own for own in flags] == [False, True]
    staff = await sqlite_site.staff()
    for release, paid in (("7", "a"), ("1", "ab")):
        await staff.post(f"/console/{slug}/participants/", {"release": release})
        files = await payment_files(staff, slug)
        assert "".join(line[0] for _, lines in files for line in lines) == paid


async def test_signs_of_a_script_are_flagged_and_a_reader_is_not(sqlite_site):
    slug = sqlite_site.study(recruitment=RECRUITERS["prolific"])
    reader = sqlite_site.person(slug, f"?PROLIFIC_PID={'a' * 24}")
    script = sqlite_site.person(slug, "?PROLIFIC_PID=made-up")
    await reader.consent()
    await script.http.get("/signin/")
    script.path = (await script.post(script.link, {"consent": "yes"})).url.path
    await script.check()
    await asyncio.sleep(5)
    await reader.check()
    flags = rows((await sqlite_site.export(slug))["participants"], "flags")
    assert flags == [("",), ("hurried no_cookie odd_id",)]


@pytest.mark.parametrize(
    ("service", "way_back"),
    [
        ("prolific", "complete?cc=NOROOM"),
        ("sona", 'href="https://sona.example/"'),
        ("connect", 'href="https://connect.example/"'),
    ],
)
async def test_a_closed_study_gives_the_recruited_a_code_and_a_way_back(
    sqlite_site, service, way_back
):
    recruitment = RECRUITERS[service] | {"id_parameter": "id", "codes": {"unmatched": "NOROOM"}}
    person = sqlite_site.person(
        sqlite_site.study(status="closed", recruitment=recruitment), "?id=7"
    )
    page = (await person.http.get(person.link)).text
    assert ">NOROOM<" in page
    assert way_back in page


async def test_someone_whom_a_restore_has_lost_is_told_so_and_whom_to_ask(sqlite_site):
    person = sqlite_site.person(sqlite_site.study(contact="lab@example.org"))
    await person.consent()
    token = person.path.split("/")[2]
    sqlite_site.sql(f"DELETE FROM participants_participant WHERE token = '{token}'")
    await person.connect()
    await until(lambda: person.status == "gone")
    page = await person.page()
    assert "restored from a backup" in page
    assert "lab@example.org" in page
    assert (await person.http.get(f"/p/x{token}/")).status_code == 404
