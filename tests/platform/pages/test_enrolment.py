import asyncio

from tests.support.people import form_values


async def test_link_previews_take_no_place(site):
    slug = site.study()
    for number in range(50):
        preview = site.person(slug, f"?participant=p{number % 3}" if number % 2 else "")
        response = await preview.http.request("HEAD" if number % 5 else "GET", preview.link)
        assert response.status_code == 200
    assert (await site.export(slug))["participants"] == []


async def test_declining_stores_nothing(sqlite_site):
    slug = sqlite_site.study()
    person = sqlite_site.person(slug)
    await person.http.get(person.link)
    assert "You are not taking part" in (await person.post(person.link, {"consent": "no"})).text
    assert (await sqlite_site.export(slug))["participants"] == []


async def test_a_double_click_on_consent_or_one_id_in_two_browsers_makes_one_participant(site):
    slug = site.study(recruitment={"service": "prolific"})
    clicker = site.person(slug, "?PROLIFIC_PID=77ab")
    await clicker.http.get(clicker.link)
    pages = await asyncio.gather(*(clicker.post(clicker.link, {"consent": "yes"}) for _ in "12"))
    assert pages[0].url == pages[1].url
    twins = [site.person(slug, f"?PROLIFIC_PID={pid}") for pid in ("5f3a", "5F3A")]
    await asyncio.gather(*(twin.http.get(twin.link) for twin in twins))
    await asyncio.gather(*(twin.consent() for twin in twins))
    assert sorted(twin.path[:3] for twin in twins) == ["/p/", "/s/"]
    tables = await site.export(slug)
    assert len(tables["participants"]) == 2
    assert "5f3a" not in str(tables)


async def test_a_placeholder_that_was_never_filled_in_is_no_identity(sqlite_site):
    person = sqlite_site.person(sqlite_site.study(), "?participant={{%25PROLIFIC_PID%25}}")
    response = await person.http.get(person.link)
    assert response.status_code == 400
    assert "id in your link is not valid" in response.text


async def test_the_check_gives_two_tries_and_a_repeated_or_incomplete_form_is_not_one(site):
    slug = site.study(recruitment={"codes": {"screened_out": "NOPE"}})
    learner, guesser = site.person(slug), site.person(slug)
    for person in (learner, guesser):
        await person.consent()
        assert "did not count as a try" in (await person.check(check1="")).text
        for page in await asyncio.gather(person.check(check0=0), person.check(check0=0)):
            assert page.text.count("Wrong last time") == 1
    assert "Waiting for your team" in (await learner.check(attempt=2)).text
    assert "NOPE" in (await guesser.check(attempt=2, check2=1)).text
    assert "NOPE" in (await guesser.check(attempt=3)).text
    rows = (await site.export(slug))["participants"]
    assert [(row["status"], row["check_attempts"]) for row in rows] == [
        ("waiting", "2"),
        ("screened_out", "2"),
    ]


async def test_going_back_to_edit_and_submit_leaves_the_first_answer_and_shows_the_current_page(
    site,
):
    slug = site.study()
    person = site.person(slug)
    await person.consent()
    await person.check()
    for page in (
        await person.check(check0=0),
        await person.check(attempt=2, check0=0),
        await person.post(person.link, {"consent": "no"}),
    ):
        assert "Waiting for your team" in page.text
        assert "no-store" in page.headers["Cache-Control"]
    (row,) = (await site.export(slug))["participants"]
    assert (row["status"], row["check_attempts"]) == ("waiting", "1")


async def test_an_experimenters_text_is_markdown_without_raw_html(sqlite_site):
    consent = "**Read** <script>x()</script> [a](javascript:x())"
    person = sqlite_site.person(sqlite_site.study(consent=consent, title="<i>T</i>"))
    page = (await person.http.get(person.link)).text
    assert "<strong>Read</strong> &lt;script&gt;" in page
    assert 'href="javascript' not in page
    assert "<i>" not in page


async def test_nobody_is_bound_to_a_consent_that_changed_while_they_read_it(sqlite_site):
    slug, staff = sqlite_site.study(pay={"base_cents": 600}), await sqlite_site.staff()
    person = sqlite_site.person(slug)
    read = form_values((await person.http.get(person.link)).text)
    await staff.edit(slug, "pay", base_cents=300, reason="Less")
    page = (await person.post(person.link, read | {"consent": "yes"})).text
    assert "has changed since you opened" in page
    assert "$3.00" in page
    accepted = await person.post(person.link, form_values(page) | {"consent": "yes"})
    assert accepted.url.path.startswith("/p/")
