"""The pages before a game, on a phone."""

import pytest
from playwright.async_api import expect

from tests.support.browsing import audit, follow, pass_check, press, shows
from tests.support.site import rows

WHY = {"name": "why", "kind": "text", "text": "Why?"}
STORED = "Object.values(localStorage).join()"


def study(site, *questions, **design):
    asked = [{"name": "q", "title": "Hello", "questions": questions}]
    return site.study(questionnaires=asked, **design)


async def consent(page, link):
    await page.goto(link)
    await page.click("[name=consent][value=yes]")
    await page.wait_for_url("**/p/*/")


@pytest.mark.parametrize("way_out", ["send", "withdraw"])
async def test_a_draft_outlives_its_tab_is_shown_to_nobody_else_and_then_goes(
    sqlite_site, new_page, way_out
):
    slug, page = study(sqlite_site, WHY, recruitment={"service": "prolific"}), await new_page()
    link = f"{sqlite_site.url}/s/{slug}/?PROLIFIC_PID="
    await consent(page, link + "a" * 24)
    await page.fill("[name=why]", "My secret")
    own, context = page.url, page.context
    await page.close()
    await context.clear_cookies()  # Or this study would turn a second person away.
    page = await context.new_page()
    await consent(page, link + "b" * 24)
    await expect(page.locator("[name=why]")).to_have_value("")
    await page.goto(own)
    await expect(page.locator("[name=why]")).to_have_value("My secret")
    assert "My secret" in await page.evaluate(STORED)
    if way_out == "send":
        await press(page, "Continue")
        await shows(page, "How it works")
    else:
        await follow(page, "Withdraw from this study")
        await press(page, "Yes, withdraw")
        await shows(page, "You have withdrawn")
    await page.wait_for_load_state()
    assert "My secret" not in await page.evaluate(STORED)


async def test_what_is_stored_is_what_was_meant(sqlite_site, new_page):
    points = [str(point) for point in range(11)]
    matrix = {"kind": "likert", "text": "Wie sehr?", "options": points}
    slug = study(
        sqlite_site,
        {"name": "hours", "kind": "number", "text": "Stunden?"},
        {"name": "pet", "text": "Tier?", "options": ["Hund", "Katze"], "required": False},
        {"name": "joy", "rows": ["Freude", "Wut"], "required": False} | matrix,
        language="de",
    )
    page = await new_page(locale="en-US")
    await consent(page, f"{sqlite_site.url}/s/{slug}/")
    await page.locator("[name=hours]").press_sequentially("2,5")
    await page.get_by_label("Hund").check()
    await press(page, "Antwort löschen")
    joy, anger = (page.get_by_role("group", name=row) for row in ("Freude", "Wut"))
    await expect(joy.locator("label")).to_have_text(points)
    await joy.get_by_label("10").check()
    await anger.get_by_label("3").check()
    await anger.get_by_role("button").click()
    await page.reload()
    await audit(page, "questionnaire-scale")
    await press(page, "Weiter")
    await page.wait_for_selector("[name=check0]")
    assert rows((await sqlite_site.export(slug))["responses"], "question", "answer", "label") == [
        ("hours", "2.5", ""),
        ("pet", "", ""),
        ("joy_1", "11", "10"),
        ("joy_2", "", ""),
    ]


async def test_a_refusal_is_in_view_and_a_failed_check_keeps_what_was_right(sqlite_site, new_page):
    filler = [WHY | {"name": f"why{number}", "required": False} for number in range(10)]
    count = {"name": "count", "kind": "number", "text": "How many?", "maximum": 10}
    slug, page = study(sqlite_site, *filler, count, team_codes=True), await new_page()
    await consent(page, f"{sqlite_site.url}/s/{slug}/")
    await page.fill("[name=count]", "11")
    await press(page, "Continue")
    await expect(page.get_by_text("less than or equal to 10")).to_be_in_viewport(ratio=1)
    await page.fill("[name=count]", "10")
    await press(page, "Continue")
    await page.fill("[name=team_code]", "owls")
    await press(page, "Continue")
    await pass_check(page, {"check0": 1, "check1": 2, "check2": 1})
    await expect(page.get_by_text("Wrong last time")).to_be_in_viewport(ratio=1)
    await expect(page.locator(":checked")).to_have_count(2)
    await pass_check(page, {"check2": 0})
    await shows(page, "Waiting for your team")
