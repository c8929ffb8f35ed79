"""What people do in a real browser."""

import asyncio

from playwright.async_api import expect

from tests.support.people import RIGHT_CHECKS


async def press(page, name):
    await page.get_by_role("button", name=name).first.click()


async def enter(page, link, checks=RIGHT_CHECKS):
    await page.goto(link)
    await press(page, "I agree to take part")
    for name, value in checks.items():
        await page.check(f"[name={name}][value='{value}']")
    await press(page, "Continue")


async def seat_of(page):
    return int(await page.locator(".me .seat").get_attribute("data-seat"))


async def with_teammate(site, page, **settings):
    """Seat a browser with a scripted teammate, and bring both to the first question."""
    slug = site.study({"seats": 2} | settings)
    teammate = site.person(slug)
    await asyncio.gather(enter(page, f"{site.url}/s/{slug}/"), teammate.reach_room())
    await teammate.do("ready")
    await press(page, "I am ready")
    await expect(page.locator("#answer")).to_be_visible()
    return slug, teammate


async def answer(page, letter):
    await page.click(f"label:has(#choice-{letter})")
    await press(page, "Lock in my answer")


async def say(page, text):
    await page.fill("#message", text)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("log")).to_contain_text(text)


async def seconds_shown(page):
    minutes, seconds = (await page.get_by_role("timer").text_content()).split(":")
    return 60 * int(minutes) + int(seconds)


async def assert_fits(page):
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
