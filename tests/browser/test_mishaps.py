"""Each game, played through seeded mishaps. The export holds just what the page showed as saved."""

import asyncio
import itertools
from random import Random

from playwright.async_api import expect

from tests.support.browsing import enter, seat_of, shows
from tests.support.mishaps import Network, reopen, tap
from tests.support.people import RIGHT_CHECKS, reach
from tests.support.site import rows

PATIENT = {"seats": 2, "idle_seconds": 3600, "absent_seconds": 3600}
CHECK = {"check0": 1}
IS_AT_REST = """() => {
    const page = document.querySelector("live-page");
    if (!page) return document.querySelector("lost-input:defined .working[hidden]");
    const isBusy = page.querySelector("[data-notice=pending]:not([hidden]), [aria-busy]");
    return page.querySelector("count-down") && !isBusy && !page.hasAttribute("holding");
}"""


class Unlucky:
    """A participant in a browser, each of whose moves meets a mishap."""

    def __init__(self, site, slug, page, seed):
        self.site, self.slug, self.page = site, slug, page
        self.rng, self.seen = Random(seed), set()
        kinds = list(itertools.product([None, "requests", "replies"], [None, "reload", "reopen"]))
        self.mishaps = itertools.cycle(self.rng.sample(kinds, len(kinds)))

    async def join(self, checks):
        """Gives a teammate, who has no mishaps."""
        teammate = self.site.person(self.slug)
        await asyncio.gather(self.join_alone(checks), self.bring(teammate, checks))
        self.seat = str(await seat_of(self.page))
        return teammate

    async def join_alone(self, checks):
        self.network, self.staff = await Network.of(self.page), await self.site.staff()
        await enter(self.page, f"{self.site.url}/s/{self.slug}/", checks)
        await self.page.wait_for_selector("live-page[status=playing] count-down")

    async def bring(self, teammate, checks):
        await teammate.consent()
        await teammate.check(**checks)
        await teammate.connect()
        await teammate.enter_room()

    async def move(self, *taps, fill=(), ends=None):
        """Fill in fields and tap controls. Gives whether the page then shows it all as saved.

        With `ends`, that stage is over before the network is back.
        """
        cut, interruption = next(self.mishaps)
        losses = await self.page.locator("lost-input li").count()
        deadline = await self.page.get_attribute("count-down", "deadline")
        if cut:
            self.network.cut(cut)
        for selector, value in dict(fill).items():
            await self.page.fill(selector, str(value))
        for selector in taps:
            await tap(self.page, selector, *self.rng.choice([[], [self.rng.uniform(0.02, 0.3)]]))
        if cut:
            pending = "live-page[holding], [data-notice=pending]:not([hidden])"
            await expect(self.page.locator(pending).first).to_be_attached()
        await asyncio.sleep(self.rng.uniform(0, 0.1))
        if interruption == "reload":
            await self.page.reload()
        elif interruption == "reopen":
            self.page = await reopen(self.page)
        if ends:
            if not cut:
                await self.page.wait_for_function(IS_AT_REST)
            await self.staff.command(self.slug, 1, "advance", step=ends)
        if cut:
            await self.network.restore()
        if ends:
            await expect(self.page.locator("count-down")).not_to_have_attribute(
                "deadline", deadline
            )
        await self.page.wait_for_function(IS_AT_REST)
        is_saved = await self.page.locator("lost-input li").count() == losses
        self.seen.add(is_saved)
        return is_saved

    async def finish(self, button):
        """Gives the export."""
        await self.page.click(button)
        await expect(self.page.locator("#code")).to_be_visible()
        await self.page.wait_for_function("() => !localStorage.length")
        notice = self.page.get_by_text("Some of your input was not saved")
        await expect(notice).to_be_visible(visible=False in self.seen)
        return await self.site.export(self.slug)

    def own(self, table, *columns, seat="seat"):
        return rows([row for row in table if row[seat] == self.seat], *columns)


async def test_trivia(sqlite_site, new_page):
    times = {"private_seconds": 300, "question_seconds": 600, "first_survey_seconds": 300}
    slug = sqlite_site.study(PATIENT | times | {"questions_per_round": 3})
    player = Unlucky(sqlite_site, slug, await new_page(), seed=1)
    teammate = await player.join(RIGHT_CHECKS)
    answers, picks, messages = [], [], []
    for step, letter in zip((2, 5, 8), "BCD", strict=True):
        await teammate.do("ready", step=step - 1)
        await player.move("#ready")
        taps = [f"label:has(#choice-{letter})", "#answer"][: 1 + step % 2]
        answers.append((letter if await player.move(*taps, ends=step) else "",))
        if await player.move("#send", fill={"#message": f"I say {letter}"}):
            messages.append((f"I say {letter}",))
        if await player.move("#pick-A", ends=step + 1):
            picks.append((str(len(answers)), "A"))
    await player.move("#ready", ends=10)
    await teammate.do("report", step=11, chips={1: 50, 2: 50})
    await player.page.fill("#chips-2", "100")
    await expect(player.page.locator("[role=log] [dir]")).to_have_text([m for (m,) in messages])
    tables = await player.finish("#report")
    assert player.seen == {True, False}
    assert player.own(tables["answers"], "choice") == answers
    assert player.own(tables["picks"], "question", "choice") == picks
    assert player.own(tables["messages"], "text") == messages
    assert player.own(tables["influence"], "chips", seat="rater") == [("0",), ("100",)]


async def test_cyber_defense(sqlite_site, new_page):
    slug = sqlite_site.study(
        {"rounds": 9, "pattern": "NM", "first_peer_step": 9, "stage_seconds": 300},
        game="cyberdefense",
        conditions=[{"name": "only"}],
        questionnaires=[],
    )
    player = Unlucky(sqlite_site, slug, await new_page(), seed=2)
    await player.join_alone(CHECK)
    chosen = []
    for step in range(1, 10):
        await shows(player.page, f"Step {step} of 9")
        position = str(player.rng.randint(1, 6))
        is_saved = await player.move(f"[value='{position}']", ends=step if step % 3 else None)
        chosen.append(position if is_saved else None)
    tables = await player.finish("#ready")
    assert player.seen == {True, False}
    positions = dict(rows(tables["providers"], "provider", "position"))
    assert [positions.get(row["choice"]) for row in tables["choices"]] == chosen


async def test_public_goods(sqlite_site, new_page):
    slug = sqlite_site.study(PATIENT | {"rounds": 9, "stage_seconds": 300}, game="publicgoods")
    player = Unlucky(sqlite_site, slug, await new_page(), seed=3)
    teammate, given = await player.join({}), []
    for step in range(1, 10):
        await shows(player.page, f"Round {step} of 9")
        cents = player.rng.randint(0, 20)
        is_saved = await player.move(*["#give"][: step % 2], fill={"#cents": cents}, ends=step)
        given.append((str(cents) if is_saved else "",))
    await teammate.do("ready", step=10)
    tables = await player.finish("#ready")
    assert player.seen == {True, False}
    assert player.own(tables["contributions"], "cents") == given


async def test_group_choice(sqlite_site, new_page):
    slug = sqlite_site.study(
        PATIENT | {"criteria": [], "liked": 1, "disliked": 1, "group_items": 1},
        game="groupchoice",
        material={"items": [{"title": "Kites"}, {"title": "Moths"}]},
        questionnaires=[],
    )
    player = Unlucky(sqlite_site, slug, await new_page(), seed=4)
    teammate = await player.join(CHECK)
    for field, point in (("1:0", 5), ("2:0", 1)):
        assert await player.move(f"label:has([name='ratings.{field}'][value='{point}'])")
    assert await player.move("#rate")
    await teammate.do("rate", ratings={"1:0": 4, "2:0": 2})
    await reach([teammate], 2)
    proposals = [("1", "5"), ("2", "2"), ("1", "3"), ("2", "4"), ("1", "1")]
    for item, point in proposals:
        assert await player.move(f"#item-{item}-{point}")
        button = player.page.locator(f"#item-{item}-{point}")
        await expect(button).to_have_attribute("aria-pressed", "true")
    assert await player.move("#send", fill={"#message": "Agreed?"})
    await teammate.do("review")
    await teammate.do("agree", revision=len(proposals))
    tables = await player.finish("#agree")
    assert player.own(tables["ratings"], "item", "rating") == [("1", "5"), ("2", "1")]
    assert player.own(tables["proposals"], "item", "rating") == proposals
    assert player.own(tables["messages"], "text") == [("Agreed?",)]
    assert rows(tables["group_ratings"], "item", "rating") == [("1", "1"), ("2", "4")]


async def test_the_forum(sqlite_site, new_page):
    posts = [{"post": "a", "text": "Tea beats coffee."}, {"post": "b", "parent": "a", "text": "No"}]
    slug = sqlite_site.study(game="forum", material={"posts": posts})
    player = Unlucky(sqlite_site, slug, await new_page(), seed=5)
    await player.join_alone(CHECK)
    for button in ("[name=thread]", "text=I agree", "#up-2", "#down-2", "#down-2"):
        assert await player.move(button)
    await expect(player.page.locator("[data-region=vote2] [aria-pressed=true]")).to_have_count(0)
    for text in ("Once", "Only once"):
        await tap(player.page, "#answer-2", 0.1)
        assert await player.move("[data-region=post2] .primary", fill={"#text-2": text})
        await expect(player.page.locator("#text-2")).to_have_value("")
    for button in ("#revote", "text=I disagree"):
        assert await player.move(button)
    if not await player.page.locator("#finish").count():
        await player.move("text=All discussions")
    tables = await player.finish("#finish")
    assert rows(tables["votes"], "post", "vote") == [
        ("1", "1"),
        ("2", "1"),
        ("2", "-1"),
        ("2", "0"),
        ("1", "-1"),
    ]
    assert rows(tables["posts"], "text")[2:] == [("Once",), ("Only once",)]
