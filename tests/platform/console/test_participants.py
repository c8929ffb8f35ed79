from html import unescape

from tests.support.paying import ALONE, RECRUITERS, finish, payment_files, shown_total


async def finished(site, service="open"):
    recruitment = RECRUITERS[service] | {"id_parameter": "id"}
    slug = site.study(
        ALONE,
        game="cyberdefense",
        pay={"base_cents": 200},
        questionnaires=[],
        recruitment=recruitment,
    )
    person, staff = site.person(slug, "?id=Quagga"), await site.staff()
    await finish(person)
    return slug, person, staff, await staff.find(slug, " quagga ")


async def test_anyone_is_found_by_number_or_id_with_each_entry_and_its_reason(site):
    slug, person, staff, path = await finished(site)
    number = path.split("/")[-2]
    assert await staff.find(slug, f"Participant {number}") == path
    page = await staff.read(path)
    assert all(text in page for text in ("Finished", "Got seat 1", "They finished the game."))
    assert shown_total(page) == shown_total(await person.page()) > 200
    for wanted in ("nobody", "9" * 40, "%", "\0"):
        found = await staff.post(f"/console/{slug}/participants/", {"find": wanted})
        assert "Nobody in this study" in found.text
    assert await staff.read(f"/console/{slug}/participants/key/") == (
        f"participant,recruiter_id\n{number},Quagga\n"
    )


async def test_an_analyst_sees_no_recruiter_id_and_can_do_nothing(sqlite_site):
    slug, _, _, path = await finished(sqlite_site)
    analyst = await sqlite_site.colleague(slug, "analyst")
    assert "Quagga" not in await analyst.read(path) + await analyst.read(f"{path}../")
    assert await analyst.find(slug, "Quagga") != path
    for action in ("let_in", "correct", "withhold", "exclude", "erase"):
        assert (await analyst.post(path, {"do": action, "reason": "x"})).status_code == 403
    assert (await analyst.post(f"{path}../", {"release": 0})).status_code == 403


async def test_pay_is_corrected_or_withheld_with_a_reason_and_a_repeat_changes_nothing(site):
    slug, person, staff, path = await finished(site)
    assert "Give a reason" in (await staff.post(path, {"do": "correct", "total": "1.50"})).text
    for _ in "12":
        await staff.post(path, {"do": "correct", "total": "1.50", "reason": "Left early"})
    await staff.post(path, {"do": "withhold", "reason": "Looks like a script"})
    assert await payment_files(staff, slug) == []
    await staff.post(path, {"do": "release_pay"})
    assert await payment_files(staff, slug) == [("pay", [["Quagga", "1.50"]])]
    lower = await staff.post(path, {"do": "correct", "total": "1", "reason": "No"})
    assert "already in a file" in lower.text
    await staff.post(path, {"do": "correct", "total": "2", "reason": "Our fault"})
    assert (await payment_files(staff, slug))[1] == ("pay", [["Quagga", "0.50"]])
    assert shown_total(await person.page()) == 200
    log = await staff.read(f"/console/{slug}/people/")
    assert (log.count("Left early"), log.count("Looks like a script")) == (1, 1)


async def test_pay_cannot_be_corrected_below_what_the_service_pays_itself(sqlite_site):
    _, _, staff, path = await finished(sqlite_site, "connect")
    page = await staff.post(path, {"do": "correct", "total": "1.99", "reason": "Less"})
    assert "2.00 USD is already in a file or paid by the service" in page.text


async def test_an_exclusion_is_exported_with_its_reason(sqlite_site):
    slug, _, staff, path = await finished(sqlite_site)
    for action, reason in (("exclude", "Knew the design"), ("include", "")):
        await staff.post(path, {"do": action, "reason": reason})
        assert (await sqlite_site.export(slug))["participants"][0]["excluded"] == reason


async def test_a_request_for_erasure_is_carried_out_and_logged_without_the_id(sqlite_site):
    slug, person, staff, path = await finished(sqlite_site)
    number, paid = path.split("/")[-2], shown_total(await person.page())
    assert "Nothing was erased" in (await staff.post(path, {"do": "erase", "number": "0"})).text
    await staff.post(path, {"do": "erase", "number": number})
    assert not (await sqlite_site.export(slug))["choices"]
    assert await staff.find(slug, "Quagga") == path
    assert "Quagga" not in await staff.read(f"/console/{slug}/participants/key/")
    log = unescape(await staff.read(f"/console/{slug}/people/"))
    assert f"Erased participant {number}" in log
    assert "Quagga" not in log
    assert shown_total(await person.page()) == paid


async def test_a_correction_from_a_stale_tab_or_by_a_slip_changes_nothing(sqlite_site):
    _, person, staff, path = await finished(sqlite_site)
    tab = {"do": "correct", "reason": "Fair", "shown": shown_total(await staff.read(path))}
    assert "far more than" in (await staff.post(path, tab | {"total": "750"})).text
    await staff.post(path, tab | {"total": "3"})
    assert "has become $3.00" in (await staff.post(path, tab | {"total": "4"})).text
    await staff.post(path, tab | {"total": "7.50", "shown": 300})
    page = await person.page()
    assert (shown_total(page), page.count("Correction")) == (750, 1)


async def test_someone_withheld_after_a_file_was_made_can_be_taken_out_until_it_is_sent(
    sqlite_site,
):
    slug, _, staff, path = await finished(sqlite_site)
    (before,) = await payment_files(staff, slug)
    assert "still pays them" in (await staff.post(path, {"do": "withhold", "reason": "Odd"})).text
    await staff.post(path, {"do": "take_out"})
    await staff.post(path, {"do": "release_pay"})
    assert await payment_files(staff, slug) == [("pay", []), before]
    await staff.post(f"/console/{slug}/pay/2/", {"paid": "yes"})
    await staff.post(path, {"do": "withhold", "reason": "Odd"})
    assert "has been sent" in (await staff.post(path, {"do": "take_out"})).text


async def test_reasons_hold_no_id_and_are_erased_with_the_person(sqlite_site):
    slug, person, staff, path = await finished(sqlite_site)
    assert (
        "Leave their id out" in (await staff.post(path, {"do": "exclude", "reason": "quagga"})).text
    )
    for action in ("exclude", "withhold", "correct"):
        await staff.post(path, {"do": action, "reason": "Wrote of okapis", "total": "3"})
    await person.withdraw()
    tables = await sqlite_site.export(slug)
    assert tables["participants"][0]["excluded"] == "(erased)"
    assert "okapis" not in await staff.read(path) + await staff.read(f"/console/{slug}/people/")
