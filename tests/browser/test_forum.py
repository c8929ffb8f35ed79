"""The forum on a phone, and its moderator's pages."""

import asyncio

from playwright.async_api import expect

from tests.support.browsing import audit, enter, press, shows, sign_in
from tests.support.site import rows

IS_ON_A_THREAD = "([x, y]) => !!document.elementFromPoint(x, y).closest('[name=thread]')"


async def open_forum(site, page, slug):
    await enter(page, f"{site.url}/s/{slug}/", {"check0": 1})
    await shows(page, "Discussions")


async def read_first_thread(site, page, slug):
    await open_forum(site, page, slug)
    await page.locator("[name=thread]").first.click()
    await press(page, "I agree")
    await shows(page, "Starter reply")


async def other_reader(site, slug):
    (person,) = await site.team(slug, 1)
    await person.do("open", thread=1)
    await person.do("vote", post=1, vote=1)
    return person


async def test_a_double_tap_on_a_thread_casts_no_vote(sqlite_site, new_page):
    slug, page = sqlite_site.study(game="forum"), await new_page(has_touch=True)
    await open_forum(sqlite_site, page, slug)
    await page.locator("[name=thread]").nth(2).click()
    ballot = await page.get_by_role("button", name="I disagree").bounding_box()
    spot = (ballot["x"] + 100, ballot["y"] + 20)
    await press(page, "All discussions")
    await page.locator("[name=thread]").first.click(trial=True)
    assert await page.evaluate(IS_ON_A_THREAD, spot)
    await page.touchscreen.tap(*spot)
    await asyncio.sleep(0.15)
    await page.touchscreen.tap(*spot)
    await press(page, "I agree")
    await shows(page, "Starter reply")
    assert rows((await sqlite_site.export(slug))["votes"], "vote") == [("1",)]


async def test_new_replies_and_ones_own_are_marked_and_brought_into_view(sqlite_site, new_page):
    slug, page = sqlite_site.study(game="forum"), await new_page()
    await read_first_thread(sqlite_site, page, slug)
    writer = await other_reader(sqlite_site, slug)
    for parent in (1, 31, 32):
        await writer.do("reply", parent=parent, text=f"Answer to {parent}.")
    await press(page, "Show 3 new replies")
    await expect(page.get_by_text("Answer to 1.")).to_be_in_viewport(ratio=1)
    await expect(page.locator(".highlighted")).to_have_count(3)
    await audit(page, "forum-new-replies")

    await (await other_reader(sqlite_site, slug)).do("reply", parent=1, text="More news")
    await expect(page.locator("#new")).to_be_visible()
    await page.click("#answer-1")
    await page.set_viewport_size({"width": 360, "height": 340})  # As a keyboard leaves it.
    await expect(page.locator("#new")).to_be_hidden()
    await page.fill("#text-1", "My own")
    await page.locator("details[open] button").click()
    await expect(page.locator(".highlighted").get_by_text("My own")).to_be_in_viewport(ratio=1)


async def test_a_report_is_undone_and_votes_end_with_the_final_one(sqlite_site, new_page):
    slug, page = sqlite_site.study(game="forum"), await new_page()
    await read_first_thread(sqlite_site, page, slug)
    await page.click("#report-2")
    await press(page, "Undo report")
    await expect(page.locator("#report-2")).to_have_text("Report")
    await press(page, "Go to my final vote")
    await press(page, "I disagree")
    await press(page, "Done")
    await shows(page, "You have given your final vote")
    await expect(page.locator("[name=vote]:enabled")).to_have_count(0)
    tables = await sqlite_site.export(slug)
    assert rows(tables["reports"], "post") == rows(tables["undone_reports"], "post") == [("2",)]


async def test_a_hidden_replys_placeholder_is_not_timed(sqlite_site, new_page):
    slug, page = sqlite_site.study(game="forum"), await new_page()
    await read_first_thread(sqlite_site, page, slug)
    await expect(page.locator("[data-watch='2']")).to_have_count(1)
    await (await sqlite_site.staff()).command(slug, 1, "moderate", post=2, action="hide")
    await shows(page, "has hidden this reply")
    await expect(page.locator("[data-watch='2']")).to_have_count(0)


async def test_the_monitor_and_the_moderation_list_keep_up(sqlite_site, new_page):
    slug = sqlite_site.study({"pre_approve": True}, game="forum")
    member = await other_reader(sqlite_site, slug)
    monitor, room = await new_page(), await new_page()
    for page, path in ((monitor, "monitor"), (room, "rooms/1")):
        await sign_in(sqlite_site, page)
        await page.goto(f"{sqlite_site.url}/console/{slug}/{path}/")
    await member.do("report", post=2)
    await member.do("reply", parent=1, text="w" * 300)
    await shows(monitor, "1 held reply 1 reported reply")
    held = room.locator("#staff-view li", has_text="w" * 300)
    await expect(held).to_contain_text("Held")
    await audit(room, "forum-moderation")
    await held.get_by_role("button", name="Approve").click()
    await expect(monitor.locator("#rooms .tag")).to_have_text(["1 reported reply"])
