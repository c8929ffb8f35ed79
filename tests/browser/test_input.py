"""Input is shown as pending, counts or is said to be lost, and is what the person meant."""

import time

from playwright.async_api import expect

from tests.support.browsing import answer, audit, enter, follow, press, shows, with_teammate
from tests.support.mishaps import Network, centre, reopen, tap
from tests.support.people import reach
from tests.support.site import rows

HELD = "what you have filled in counts"
SLOW = {"private_seconds": 200, "question_seconds": 400, "idle_seconds": 600, "absent_seconds": 600}


async def start(site, page, **settings):
    network = await Network.of(page)
    slug, teammate = await with_teammate(site, page, **SLOW | settings)
    return slug, teammate, network


async def end_stages(site, slug, *steps):
    staff = await site.staff()
    for step in steps:
        await staff.command(slug, 1, "advance", step=step)


async def test_moves_are_marked_until_they_arrive_even_across_a_reload(sqlite_site, new_page):
    page = await new_page()
    slug, teammate, network = await start(sqlite_site, page)
    await answer(page, "A")
    await teammate.do("answer", choice="A")
    await page.wait_for_selector("#message")
    network.cut("requests")
    await page.fill("#message", "<b>B</b>, I think")
    await press(page, "Send")
    await page.click("#pick-B")
    for _ in range(2):
        await expect(page.locator(".unsent li")).to_have_text("<b>B</b>, I think")
        await expect(page.locator("[data-pending]")).to_have_id("pick-B")
        await expect(page.get_by_text("has not arrived yet")).to_be_visible()
        await page.reload()
    await network.restore()
    await expect(page.locator("[aria-pressed=true]")).to_have_id("pick-B")
    await expect(page.locator(".unsent li, [data-pending]")).to_have_count(0)
    tables = await sqlite_site.export(slug)
    assert (len(tables["messages"]), len(tables["picks"])) == (1, 1)


async def test_a_late_answer_stays_said_and_withdrawing_empties_the_browser(sqlite_site, new_page):
    page = await new_page()
    slug, _, network = await start(sqlite_site, page)
    await page.click("label:has(#choice-A)")
    await expect(page.get_by_text(HELD)).to_be_visible()
    network.cut()
    await page.click("label:has(#choice-B)")
    await expect(page.get_by_text(HELD)).to_be_hidden()
    await press(page, "Lock in my answer")
    await end_stages(sqlite_site, slug, 2)
    await network.restore()
    for _ in range(2):
        await expect(page.locator("lost-input li")).to_contain_text("before it counted")
        await expect(page.locator("[aria-pressed=true]")).to_have_id("pick-A")
        page = await reopen(page)
    await page.wait_for_selector("#message")
    await audit(page, "lost-input")
    network.cut()
    await page.fill("#message", "never sent")
    await press(page, "Send")
    await follow(page, "Withdraw from this study")
    await press(page, "Yes, withdraw")
    await page.wait_for_function("() => !localStorage.length && !sessionStorage.length")


async def test_complete_chips_count_at_the_deadline_and_unfinished_ones_are_missed(
    sqlite_site, new_page
):
    settings = {"seats": 2, "questions_per_round": 1, "first_survey_seconds": 60}
    slug = sqlite_site.study(SLOW | settings)
    complete, unfinished = pages = [await new_page(), await new_page()]
    for page in pages:
        await enter(page, f"{sqlite_site.url}/s/{slug}/")
    for page in pages:
        await page.wait_for_selector("#ready")
    await end_stages(sqlite_site, slug, 1, 2, 3, 4)
    for page in pages:
        await page.fill("#chips-2", "100")
        await shows(page, HELD)
    for chips, words in [
        ((33.3, 66.7), "whole chips"),
        ((110, -10), "below zero"),
        ((35, 60), "Chips left to give: 5"),
    ]:
        for target, amount in enumerate(chips, start=1):
            await unfinished.fill(f"#chips-{target}", str(amount))
        await expect(unfinished.locator("#chips-left")).to_contain_text(words)
        await expect(unfinished.locator("#report")).to_be_disabled()
    await expect(unfinished.get_by_text(HELD)).to_have_count(0)
    await end_stages(sqlite_site, slug, 5)
    for _ in range(2):
        await expect(unfinished.get_by_text("unfinished or not valid")).to_be_in_viewport()
        await expect(unfinished.get_by_text("answers are saved")).to_be_hidden()
        await unfinished.reload()
    await complete.wait_for_function("() => !localStorage.length")
    await expect(complete.get_by_text("was not saved")).to_be_hidden()
    influence = (await sqlite_site.export(slug))["influence"]
    assert sorted(rows(influence, "chips", "sent_by_deadline")) == [
        *[("", "0")] * 2,
        *[("0", "1"), ("100", "1")],
    ]


async def test_the_ending_finds_out_what_became_of_unanswered_moves(sqlite_site, new_page):
    slug = sqlite_site.study(SLOW | {"seats": 2, "questions_per_round": 1})
    pages = {"replies": await new_page(), "requests": await new_page()}
    networks = {lost: await Network.of(page) for lost, page in pages.items()}
    for page in pages.values():
        await enter(page, f"{sqlite_site.url}/s/{slug}/")
    await pages["replies"].wait_for_selector("#ready")
    await end_stages(sqlite_site, slug, 1, 2, 3, 4)
    for lost, page in pages.items():
        await page.wait_for_selector("#chips-1")
        networks[lost].cut(lost)
        await page.fill("#chips-1", "100")
        await press(page, "Send my answers")
    await shows(pages["requests"], "done")
    await end_stages(sqlite_site, slug, 5)
    for lost, page in pages.items():
        await page.reload()
        await expect(page.get_by_text("Checking whether")).to_be_visible()
        await networks[lost].restore()
        await page.wait_for_function("() => !localStorage.length")
        await expect(page.get_by_text("came too late")).to_have_count(int(lost == "requests"))


async def test_a_tap_aimed_before_a_button_appeared_does_not_press_it(sqlite_site, new_page):
    page = await new_page()
    slug, teammate, _ = await start(sqlite_site, page)
    await answer(page, "A")
    await teammate.do("answer", choice="B")
    await centre(page, "#pick-D")
    await page.clock.install()
    await page.clock.pause_at(time.time() + 1)
    await teammate.do("pick", choice="A")
    box = await page.locator("#submit").bounding_box()
    await page.mouse.click(box["x"] + 20, box["y"] + 20)
    await expect(page.get_by_text("changed as you tapped")).to_be_visible()
    await page.clock.resume()
    assert (await sqlite_site.export(slug))["team_answers"] == []
    await press(page, "Submit A")
    await shows(page, "Your team is")


async def test_a_press_outlasts_a_redraw_of_its_button(sqlite_site, new_page):
    slug = sqlite_site.study(
        {"seats": 2}, game="groupchoice", questionnaires=[], dropouts={"idle_stages": 9}
    )
    page, teammate = await new_page(), sqlite_site.person(slug)
    await enter(page, f"{sqlite_site.url}/s/{slug}/", {"check0": 1})
    await teammate.reach_room()
    await end_stages(sqlite_site, slug, 1)
    await reach([teammate], 2)
    await page.mouse.move(**await centre(page, "#item-1-4"))
    await page.mouse.down()
    await teammate.do("propose", item=1, rating=2)
    await teammate.do("say", text="changed")
    await expect(page.get_by_role("log")).to_contain_text("changed")
    await page.mouse.up()
    await expect(page.locator("#item-1-4")).to_have_attribute("aria-pressed", "true")


async def test_a_double_tap_is_one_tap_except_on_a_stepper(sqlite_site, new_page):
    page = await new_page()
    slug, _, network = await start(sqlite_site, page, questions_per_round=1)
    await end_stages(sqlite_site, slug, 2)
    network.cut("replies")
    await tap(page, "#pick-C", 0.15)
    await network.restore()
    await expect(page.locator("[aria-pressed=true]")).to_have_id("pick-C")
    await end_stages(sqlite_site, slug, 3, 4)
    await tap(page, "[data-add='5']", 0.1, 0.1)
    await expect(page.locator("#chips-1")).to_have_value("15")
    assert len((await sqlite_site.export(slug))["picks"]) == 1
