"""What goes wrong in real browsers: reloads, frozen tabs, wrong clocks and lost frames."""

import asyncio
import json
import time

import pytest
from playwright.async_api import expect

from tests.support.browsing import (
    answer,
    audit,
    enter,
    press,
    say,
    seat_of,
    seconds_shown,
    with_teammate,
)
from tests.support.people import reach, sleep_until, until


async def to_discussion(page, teammate):
    await answer(page, "A")
    await teammate.do("answer", choice="A")
    await page.wait_for_selector("#message")


async def test_the_lobby_shows_who_waits_then_calls_with_a_sound_and_a_title(sqlite_site, new_page):
    slug, page = sqlite_site.study({"seats": 3}, dropouts={"lobby_seconds": 300}), await new_page()
    await page.add_init_script(
        """const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function (at) { window.sound = this.context; start.call(this, at) }"""  # noqa: E501
    )
    await enter(page, f"{sqlite_site.url}/s/{slug}/")
    await sqlite_site.person(slug).reach_lobby()
    await expect(page.locator("main")).to_contain_text("2 of 3 players are here")
    assert 270 < await seconds_shown(page) <= 300
    assert await page.evaluate("window.sound") is None
    await sqlite_site.person(slug).reach_lobby()
    await expect(page).to_have_title("▶ Your game is starting!")
    await page.wait_for_function("() => window.sound?.state === 'running'")


async def test_two_seats_in_one_browser_stay_apart(sqlite_site, new_page):
    slug = sqlite_site.study({"seats": 2}, recruitment={"shared_computers": True})
    first = await new_page()
    second = await first.context.new_page()
    for name, page in (("a", first), ("b", second)):
        await enter(page, f"{sqlite_site.url}/s/{slug}/?participant={name}")
    for page in (first, second):
        await press(page, "I am ready")
    await answer(first, "A")
    await second.reload()
    await answer(second, "D")
    await first.wait_for_selector("#message")
    stored = {int(r["seat"]): r["choice"] for r in (await sqlite_site.export(slug))["answers"]}
    assert stored == {await seat_of(first): "A", await seat_of(second): "D"}


async def test_a_reload_20_s_into_30_keeps_the_deadline_and_the_draft(sqlite_site, new_page):
    page = await new_page()
    _, teammate = await with_teammate(
        sqlite_site, page, questions_per_round=1, first_survey_seconds=30
    )
    await page.click("label:has(#choice-C)")
    await page.reload()
    await expect(page.locator("#choice-C")).to_be_checked()
    await to_discussion(page, teammate)
    await page.fill("#message", "half a thou")
    await page.reload()
    await expect(page.locator("#message")).to_have_value("half a thou")
    await press(page, "Submit A")
    await press(page, "I am ready")
    await teammate.do("ready")
    await page.fill("#chips-1", "35")
    await page.fill("#rating-3", "70")
    await sleep_until(teammate.deadline - 10)
    await page.reload()
    await expect(page.locator("#chips-1")).to_have_value("35")
    assert await seconds_shown(page) == pytest.approx(teammate.deadline - time.time(), abs=1.5)
    assert await seconds_shown(page) <= 10
    await expect(page.locator("#rating-3")).to_have_value("70")
    await expect(page.locator("#chips-left")).to_have_text("Chips left to give: 65")


async def test_a_frozen_tab_holds_nobody_up_and_catches_up(sqlite_site, new_page):
    page = await new_page()
    _, teammate = await with_teammate(sqlite_site, page, private_seconds=4)
    debugger = await page.context.new_cdp_session(page)
    await debugger.send("Debugger.enable")
    await debugger.send("Debugger.pause")
    await reach([teammate], 3)
    await teammate.do("say", text="are you there?")
    await asyncio.sleep(3)
    await debugger.send("Debugger.disable")
    await expect(page.get_by_role("log")).to_contain_text("are you there?")
    assert await seconds_shown(page) == pytest.approx(teammate.deadline - time.time(), abs=1.5)


@pytest.mark.parametrize("minutes", [-10, 10])
async def test_a_wrong_browser_clock_shows_the_same_countdown(sqlite_site, new_page, minutes):
    page = await new_page()
    await page.clock.set_system_time(time.time() + 60 * minutes)
    _, teammate = await with_teammate(sqlite_site, page)
    assert await page.evaluate("Date.now() / 1000") == pytest.approx(
        time.time() + 60 * minutes, abs=5
    )
    assert await seconds_shown(page) == pytest.approx(teammate.deadline - time.time(), abs=1.5)


async def test_the_page_resends_after_a_lost_reply_and_it_counts_once(sqlite_site, new_page):
    page, sent = await new_page(), []

    def lose_first_reply(browser):
        server = browser.connect_to_server()

        async def from_server(text):
            if len(sent) == 1:
                await browser.close()
            else:
                browser.send(text)

        def from_browser(text):
            if '"say"' in text:
                sent.append(json.loads(text))
            server.send(text)

        server.on_message(
            lambda text: from_server(text) if "replies" in text else browser.send(text)
        )
        browser.on_message(from_browser)

    await page.route_web_socket("**/socket/*", lose_first_reply)
    slug, teammate = await with_teammate(sqlite_site, page)
    await to_discussion(page, teammate)
    await say(page, "only once")
    await until(lambda: len(sent) == 2)
    await say(page, "and on")
    assert sent[0] == sent[1]
    await expect(page.locator("[role=log] [dir]")).to_have_text(["only once", "and on"])
    assert len((await sqlite_site.export(slug))["messages"]) == 2


async def test_a_double_click_does_not_spill_into_the_next_stage(sqlite_site, new_page):
    page = await new_page(viewport={"width": 1200, "height": 800})
    slug, teammate = await with_teammate(sqlite_site, page)
    await to_discussion(page, teammate)
    await teammate.do("submit", choice="A")
    await teammate.do("ready")
    await page.wait_for_selector("#ready")
    await page.click("#ready")
    await page.wait_for_selector("#answer")
    # The second click of the pair lands on whatever the new stage has put under the pointer.
    await page.evaluate(
        "document.querySelector('label.option').dispatchEvent("
        "new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))"
    )
    tables = await sqlite_site.export(slug)
    assert [row["stage"] for row in tables["stages"]][-1] == "feedback"
    await expect(page.locator(":checked")).to_have_count(0)
    await expect(page.locator("[data-notice=refusal]")).to_be_hidden()


async def test_going_back_shows_the_current_page_and_the_first_answer(sqlite_site, new_page):
    page = await new_page()
    await with_teammate(sqlite_site, page)
    await answer(page, "B")
    await expect(page.locator("#choice-A")).to_be_disabled()
    await page.go_back()
    await expect(page.locator("#choice-B")).to_be_checked()
    await expect(page.locator("#choice-A")).to_be_disabled()


async def test_closing_the_browser_and_using_the_same_link_gives_the_seat_and_chat(site, new_page):
    page = await new_page()
    slug, teammate = await with_teammate(site, page)
    await to_discussion(page, teammate)
    await say(page, "before")
    seat, cookies = await seat_of(page), await page.context.cookies()
    await page.context.close()
    await teammate.do("say", text="meanwhile")
    page = await new_page()
    await page.context.add_cookies([cookie for cookie in cookies if cookie["expires"] > 0])
    await page.goto(f"{site.url}/s/{slug}/")
    await expect(page.locator("[role=log] [dir]")).to_have_text(["before", "meanwhile"])
    assert await seat_of(page) == seat


async def test_the_enter_that_confirms_japanese_input_sends_nothing(sqlite_site, new_page):
    page = await new_page()
    _, teammate = await with_teammate(sqlite_site, page)
    await to_discussion(page, teammate)
    await page.focus("#message")
    ime = await page.context.new_cdp_session(page)
    await ime.send(
        "Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    )
    await page.keyboard.press("Enter")
    await ime.send("Input.insertText", {"text": "日本"})
    await teammate.do("say", text="marker")
    await expect(page.locator("[role=log] [dir]")).to_have_text(["marker"])
    await page.keyboard.press("Enter")
    await expect(page.locator("[role=log] [dir]")).to_have_text(["marker", "日本"])


async def test_a_refused_message_is_explained_and_given_back(sqlite_site, new_page):
    page = await new_page()
    _, teammate = await with_teammate(sqlite_site, page, chat_rate=1)
    await to_discussion(page, teammate)
    await say(page, "one")
    await page.fill("#message", "two")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("too quickly")
    await expect(page.locator("#message")).to_have_value("two")


async def test_a_page_outlives_a_killed_server_and_delivers_what_was_typed(own_site, new_page):
    server, page = own_site.serve(), await new_page()
    _, teammate = await with_teammate(own_site, page)
    await to_discussion(page, teammate)
    server.kill()
    await expect(page.locator("[data-notice=offline]")).to_be_visible()
    await page.fill("#message", "typed while it was down")
    await page.keyboard.press("Enter")
    own_site.serve(port=server.port)
    await expect(page.locator("[role=log] [dir]")).to_have_text(["typed while it was down"])
    await expect(page.locator("[data-notice=offline]")).to_be_hidden()


async def test_a_script_that_does_not_arrive_leaves_a_way_on(sqlite_site, new_page):
    slug, page = sqlite_site.study(), await new_page()
    await page.route("**/connection.js", lambda route: route.abort(), times=1)
    await enter(page, f"{sqlite_site.url}/s/{slug}/")
    link = page.get_by_role("link", name="Try again")
    await link.click()
    await expect(page.locator("main")).to_contain_text("You are the first of 4")
    await expect(link).to_be_hidden()


async def test_an_idle_player_is_asked_and_a_tap_is_a_reply(sqlite_site, new_page):
    page = await new_page()
    times = {"idle_seconds": 2, "absent_seconds": 1, "private_seconds": 110}
    _, teammate = await with_teammate(sqlite_site, page, **times)
    await teammate.do("answer", choice="A")
    await until(lambda: "is not responding" in teammate.regions.get("away", ""))
    await expect(page.get_by_text("going on without you")).to_be_visible()
    await audit(page, "still-there")
    await press(page, "I am here")
    await until(lambda: not teammate.regions["away"])


async def test_someone_who_is_using_the_page_is_not_asked(sqlite_site, new_page):
    page, sent = await new_page(), []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    _, teammate = await with_teammate(sqlite_site, page, idle_seconds=4, private_seconds=110)
    await teammate.do("answer", choice="A")
    await asyncio.sleep(1)
    await page.click("#question")
    await until(lambda: any("swaylab:here" in frame for frame in sent))
    await expect(page.get_by_text("Are you still there?")).to_be_hidden()


async def test_time_asleep_counts_as_hidden(sqlite_site, new_page):
    page, sent = await new_page(), []
    page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    await with_teammate(sqlite_site, page)
    await page.evaluate("() => { const now = Date.now; Date.now = () => now() + 600_000 }")

    def hidden_seconds():
        return sum(int(frame[5:]) for frame in sent if frame.startswith("pong ")) / 1000

    assert await until(hidden_seconds) == pytest.approx(600, abs=1)
