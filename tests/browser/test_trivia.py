"""Whole games of trivia in real browsers."""

import asyncio
import os
import re
from pathlib import Path

from playwright.async_api import expect

from swaylab_experiments.trivia.bank import DEFAULT_BANK, read_bank
from tests.support.browsing import answer, audit, enter, press, record_frames, say, seat_of
from tests.support.people import RIGHT_CHECKS, reach
from tests.support.site import rows

REAL_BANK = Path(os.environ.get("SWAYLAB_DATASETS", "/"), "question-banks", "open-trivia-qa.csv")
BANK = REAL_BANK.resolve() if REAL_BANK.exists() else DEFAULT_BANK
MESSAGES = ["<img src=x onerror=alert(1)>", '=1+1, "quoted"', "café 日本語 🙂", "007"]
ALONE = {"task", "team", "clock", "progress", "draft", "away", "prompt"}
CHIPS = [[40, 30, 20, 10], [25, 25, 25, 25], [0, 0, 100, 0], [33, 33, 33, 1]]


async def read_question(page):
    """The question on the page, with the right letter and a wrong one according to the bank."""
    await expect(page.locator("#answer")).to_be_visible()
    text = await page.text_content("#question")
    options = await page.locator(".option [dir]").all_text_contents()
    (question,) = [q for q in read_bank(BANK) if q.text == text and set(q.options) == set(options)]
    right = options.index(question.options[question.answer])
    return text, "ABCD"[right], "ABCD"[right - 1]


async def test_four_browsers_play_a_game_and_the_export_holds_what_they_did(site, new_page):
    slug = site.study(
        {"private_seconds": 12, "bonus_cents_per_point": 10},
        material={"questions": str(BANK)},
        pay={"base_cents": 200},
        recruitment={"codes": {"finished": "WELLDONE"}},
    )
    pages = [await new_page() for _ in range(4)]
    frames = {page: record_frames(page) for page in pages}
    await asyncio.gather(*(enter(page, f"{site.url}/s/{slug}/") for page in pages))
    seats = {page: await seat_of(page) for page in pages}
    one, two, three, four = pages = sorted(pages, key=seats.get)

    async def all_ready():
        await asyncio.gather(*(press(page, "I am ready") for page in pages))

    await all_ready()
    first, right, wrong = await read_question(one)
    await asyncio.gather(*map(answer, pages, [right, right, wrong, wrong]))
    for page, text in zip(pages, MESSAGES, strict=True):
        await say(page, text)
    await two.reload()
    await expect(two.locator("[role=log] [dir]")).to_have_text(MESSAGES)
    await three.click("#advisers")
    await press(three, "Adviser 2")
    advice = await one.locator(".advice b").text_content()
    for page in (three, four):
        await page.click(f"#pick-{right}")
        await expect(page.locator(f"#pick-{right}")).to_have_attribute("aria-pressed", "true")
    await press(two, f"Submit {right}")
    await expect(four.locator(".verdict")).to_contain_text("Your team is right")
    await all_ready()

    second, right2, wrong2 = await read_question(one)
    await asyncio.gather(*map(answer, pages[:3], [wrong2] * 3))
    await four.click(f"#pick-{wrong2}", timeout=30_000)  # Having let the private answer time out.
    await press(one, f"Submit {wrong2}")
    await all_ready()

    for page, chips in zip(pages, CHIPS, strict=True):
        for target, amount in enumerate(chips, start=1):
            await page.fill(f"#chips-{target}", str(amount or ""))
        await page.fill("#rating-2", str(60 + seats[page]))
        await press(page, "Send my answers")
    for page in pages:
        await expect(page.locator("#code")).to_have_text("WELLDONE")
        await expect(page.locator("#total")).to_have_text("$2.20")

    tables = await site.export(slug)
    assert rows(tables["questions"], "text", "answer") == [(first, right), (second, right2)]
    assert sorted(rows(tables["answers"], "question", "seat", "choice", "correct")) == [
        *[("1", seat, right, "1") for seat in "12"],
        *[("1", seat, wrong, "0") for seat in "34"],
        *[("2", seat, wrong2, "0") for seat in "123"],
        ("2", "4", "", ""),
    ]
    assert rows(tables["messages"], "seat", "text") == list(
        zip("1234", [MESSAGES[0], "'" + MESSAGES[1], *MESSAGES[2:]], strict=True)
    )
    assert rows(tables["picks"], "question", "seat", "choice") == [
        ("1", "3", right),
        ("1", "4", right),
        ("2", "4", wrong2),
    ]
    assert rows(tables["consultations"], "seat", "adviser", "advice") == [("3", "2", advice)]
    assert rows(tables["team_answers"], "choice", "submitted_by", "points", "score") == [
        (right, "2", "3", "3"),
        (wrong2, "1", "-1", "2"),
    ]
    assert sorted(rows(tables["influence"], "round", "rater", "target", "chips")) == [
        ("1", str(rater + 1), str(target + 1), str(CHIPS[rater][target]))
        for rater in range(4)
        for target in range(4)
    ]
    assert sorted(rows(tables["adviser_ratings"], "rater", "adviser", "rating")) == [
        (rater, adviser, f"6{rater}" if adviser == "2" else "")
        for rater in "1234"
        for adviser in "1234"
    ]
    assert set(rows(tables["participants"], "status", "base_cents", "bonus_cents")) == {
        ("finished", "200", "20")
    }
    assert_nothing_came_early(
        [frames[page] for page in pages], [right, right, wrong, wrong], second
    )


def assert_nothing_came_early(frames_by_seat, own_answers, second_question):
    """Steps 2 to 4 are the first question: private answer, discussion, feedback."""
    for frames, own in zip(frames_by_seat, own_answers, strict=True):
        keys = {key for frame in frames for key in frame}
        assert keys <= {"status", "step", "regions", "names", "lines", "replies", "ping", "now"}
        shown = {step: [] for step in range(9)}
        for frame in frames:
            shown[frame.get("step", 0)] += frame.get("regions", {}).items()
        assert any("Right answer" in html for _, html in shown[4])
        assert not any(second_question[:25] in html for s in range(5) for _, html in shown[s])
        for name, html in shown[2] + shown[3]:
            if name == "task":  # All four options have the same markup, but for one's own choice.
                options = re.findall(r'<(?:label|button) class="option".*?</span>', html, re.DOTALL)
                plain = {
                    re.sub(r"\b[A-D]\b|\s+checked|true|false", "", option) for option in options
                }
                assert (len(options), len(plain)) == (4, 1)
            assert "Right answer" not in html
        assert {name for name, html in shown[2] if html} <= ALONE
        for name, html in shown[2]:
            assert set(re.findall(r'value="(.)" required checked', html)) <= {own}
            assert name == "task" or not re.search(r"\b[A-D]\b", html)


async def test_the_whole_way_works_by_keyboard_alone(sqlite_site, new_page):
    slug = sqlite_site.study({"seats": 2, "questions_per_round": 1})
    page, teammate = await new_page(), sqlite_site.person(slug)

    async def keys_at(selector, *keys):
        await page.wait_for_selector(selector, state="attached")
        for _ in range(25):
            if await page.evaluate("s => document.activeElement.matches(s)", selector):
                break
            await page.keyboard.press("Tab")
        await expect(page.locator(f"{selector}:focus")).to_have_count(1)
        for key in keys:
            await page.keyboard.press(key)

    await page.goto(f"{sqlite_site.url}/s/{slug}/")
    await audit(page, "consent")
    await keys_at("[value=yes]", "Enter")
    await keys_at("[name=check0]", "ArrowDown")
    await audit(page, "instructions")
    await keys_at("[name=check1]", "ArrowDown", "ArrowDown")
    await keys_at("[name=check2]", "Space", "Enter")
    await page.wait_for_selector(".places")
    await audit(page, "lobby")
    await teammate.reach_room()
    await teammate.do("ready")
    await keys_at("#ready")
    await audit(page, "trivia-welcome")
    await keys_at("#ready", "Enter")
    await keys_at("[name=choice]", "ArrowDown")
    await audit(page, "trivia-answer")
    await page.keyboard.press("Enter")
    await reach([teammate], 2)
    await teammate.do("answer", choice="C")
    await keys_at("#pick-C", "Space")
    await expect(page.locator("#pick-C[aria-pressed=true]")).to_be_focused()
    await keys_at("#message", "o", "k", "Enter")
    await teammate.do("say", text="I think it is C")
    await expect(page.get_by_role("log")).to_contain_text("I think it is C")
    await expect(page.locator("#message")).to_be_focused()
    await audit(page, "trivia-discussion")
    await keys_at("#submit", "Enter")
    await keys_at("#ready")
    await expect(page.locator("[aria-live][data-notice=stage]")).to_have_text("Result")
    await audit(page, "trivia-feedback")
    await page.keyboard.press("Enter")
    await teammate.do("ready")
    await keys_at("#chips-1", "6", "0", "Tab", "3", "0", "Enter")
    await expect(page.locator("#chips-left")).to_have_text("Chips left to give: 10")
    await expect(page.locator("#report")).to_be_disabled()
    await audit(page, "trivia-survey")
    await teammate.do("report", chips={1: 50, 2: 50})
    await keys_at("#chips-2", "0")
    await expect(page.locator("#chips-left")).to_have_text("Chips too many: 260")
    await keys_at("#chips-2", "Control+a", "4", "0", "Enter")
    await expect(page.locator("#code")).to_be_visible()
    await audit(page, "ending")
    tables = await sqlite_site.export(slug)
    assert sorted(row["chips"] for row in tables["influence"]) == ["40", "50", "50", "60"]
    assert sorted(row["choice"] for row in tables["answers"]) == ["B", "C"]


async def test_a_german_phone_shows_whole_words_and_covers_no_button(sqlite_site, new_page):
    bank = sqlite_site.folder / "german.csv"
    bank.write_text(
        "question,a,b,c,d,answer\n"
        "Welches dieser Organe entscheidet in Deutschland über das Verbot einer Partei?,"
        "Bundesverfassungsgericht,Bundesversammlung,Vermittlungsausschuss,Bundesrechnungshof,A\n",
        encoding="utf-8",
    )
    settings = {"seats": 2, "questions_per_round": 1, "shuffle_options": False}
    slug = sqlite_site.study(settings, language="de", material={"questions": str(bank)})
    page, teammate = await new_page(), sqlite_site.person(slug)
    await page.goto(f"{sqlite_site.url}/s/{slug}/")
    await page.click("[value=yes]")
    for name, value in RIGHT_CHECKS.items():
        await page.check(f"[name={name}][value='{value}']")
    await press(page, "Weiter")
    await teammate.reach_room()
    await teammate.do("ready")
    await page.click("#ready")
    await page.click("label:has(#choice-B)")
    await page.click("#answer")
    await teammate.do("answer", step=2, choice="B")

    async def assert_uncovered(selector):
        await page.wait_for_function(
            """selector => [...document.querySelectorAll(selector)].every((button) => {
                const { left, top, width, height } = button.getBoundingClientRect();
                const at = (y) => document.elementFromPoint(left + width / 2, y);
                return button.contains(at(top + 2)) && button.contains(at(top + height - 2));
            })""",
            arg=selector,
        )

    async def assert_one_line_each():
        words = await page.locator(".option [dir]:visible").all()
        assert {(await word.bounding_box())["height"] < 30 for word in words} == {True}

    await page.wait_for_selector("#submit")
    await assert_uncovered(".option, #submit")
    await assert_one_line_each()
    await page.click("#advisers")
    await assert_uncovered("[name=adviser], #submit")
    await page.click("#submit")
    await page.wait_for_selector(".verdict")
    await assert_one_line_each()
