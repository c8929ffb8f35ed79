"""Group choice on a phone, while a teammate acts too."""

import asyncio

from playwright.async_api import expect

from tests.support.browsing import audit, enter, press, shows
from tests.support.people import reach, until
from tests.support.site import rows

SMALL = {"seats": 2, "criteria": [], "liked": 1, "disliked": 0, "group_items": 1}


async def seat_group(site, page, **settings):
    slug = site.study(SMALL | settings, game="groupchoice", questionnaires=[])
    others = [site.person(slug) for _ in range((SMALL | settings)["seats"] - 1)]
    arrivals = (person.reach_room() for person in others)
    await asyncio.gather(enter(page, f"{site.url}/s/{slug}/", {"check0": 1}), *arrivals)
    await page.click("label:has([name='ratings.1:0'][value='5'])")
    return slug, *others


async def discuss(site, page, **settings):
    slug, *others = await seat_group(site, page, **settings)
    await press(page, "Send my ratings")
    for person in others:
        await person.do("rate", ratings={"1:0": 4})
    await reach(others, 2)
    return slug, *others


async def is_pressed(page, button):
    await expect(page.locator(button)).to_have_attribute("aria-pressed", "true")


async def test_two_who_press_the_same_rating_both_set_it(sqlite_site, new_page):
    page = await new_page()
    slug, teammate = await discuss(sqlite_site, page)
    await teammate.do("propose", item=1, rating=4)
    await is_pressed(page, "#item-1-4")
    await page.click("#item-1-4")
    await page.click("#item-2-1")
    await is_pressed(page, "#item-2-1")
    await page.click("#clear-2")
    await expect(page.locator("#clear-2")).to_be_hidden()
    proposals = rows((await sqlite_site.export(slug))["proposals"], "item", "rating")
    assert proposals == [("1", "4"), ("2", "1"), ("2", "")]


async def test_a_press_counts_though_a_teammate_changes_the_item_during_it(sqlite_site, new_page):
    page = await new_page()
    _, teammate = await discuss(sqlite_site, page)
    await page.hover("#item-1-2")
    await page.mouse.down()
    await teammate.do("propose", item=1, rating=5)
    await asyncio.sleep(0.3)
    await page.mouse.up()
    await is_pressed(page, "#item-1-2")


async def test_a_change_off_the_screen_is_shown_before_it_can_be_agreed_to(sqlite_site, new_page):
    page = await new_page()
    slug, teammate = await discuss(sqlite_site, page)
    await page.click("#item-1-5")
    await page.hover("#agree")
    await expect(page.locator("#item-1-5")).not_to_be_in_viewport()
    await page.mouse.down()
    await teammate.do("propose", item=1, rating=2)
    await teammate.do("agree", revision=2)
    await page.mouse.up()
    await press(page, "See the changes")
    change = page.locator(".changes li")
    await expect(change).to_have_text("Library loans Overall: 5 → 2")
    await expect(change).to_be_in_viewport(ratio=1)
    assert teammate.status == "playing"
    await audit(page, "groupchoice-changes")
    await press(page, "I agree to these")
    await until(lambda: teammate.status == "finished")
    assert rows((await sqlite_site.export(slug))["group_ratings"], "rating") == [("2",)]


async def test_a_complete_sheet_counts_at_the_deadline(sqlite_site, new_page):
    page = await new_page()
    slug, teammate = await seat_group(sqlite_site, page)
    await expect(page.locator(".held")).to_be_visible()
    await (await sqlite_site.staff()).command(slug, 1, "advance", step=1)
    await shows(page, "Agree on your group")
    tables = await sqlite_site.export(slug)
    assert rows(tables["ratings"], "seat", "rating") == [(str(3 - teammate.seat), "5")]


async def test_a_member_who_has_gone_does_not_block_the_agreement(sqlite_site, new_page):
    page = await new_page()
    slug, stayer, leaver = await discuss(sqlite_site, page, seats=3, absent_seconds=1)
    await leaver.disconnect()
    await page.click("#item-1-5")
    await press(page, "I agree to these")
    await stayer.do("agree", revision=1)
    await shows(page, "Thank you for taking part")
    tables = await sqlite_site.export(slug)
    assert rows(tables["group_ratings"], "rating", "absent_seats") == [("5", str(leaver.seat))]
