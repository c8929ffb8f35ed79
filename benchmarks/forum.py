"""One full forum: 2,000 people, 500 posts in a single thread, and 50,000 votes.

python benchmarks/forum.py [--people N] [--seconds S] [--ranking NAME]
"""

import argparse
import asyncio
import itertools
import random
import time
from functools import partial

from load.browser import in_turns
from load.ours import JOINS_AT_ONCE, Swaylab, swaylab
from load.participant import Participant
from load.running import run, show
from load.traffic import paced

from tests.support import services

POSTS = 500
ROOT = 1
VOTES_EACH = 25
VOTE_EVERY = 5.0
PAGES_PER_SECOND = 10
"""Both of reloads and of requests for more replies."""
REPLY_EVERY = 5.0
TEXT = "A reply of the usual length, which gives one reason for its view and an example. " * 3
RNG = random.Random(0)


class Reader(Participant):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.votes: dict[int, int] = {}

    def replies_shown(self) -> list[int]:
        posts = (int(name[4:]) for name in self.regions if name.startswith("vote"))
        return [post for post in posts if post != ROOT]

    async def vote(self, post: int = 0) -> None:
        """Always a change, as a vote that changes nothing is not stored."""
        post = post or RNG.choice(self.replies_shown())
        self.votes[post] = -self.votes.get(post, RNG.choice((-1, 1)))
        await self.do("vote", post=post, vote=self.votes[post])

    async def read_thread(self) -> None:
        await self.do("open", thread=ROOT)
        await self.vote(ROOT)
        while len(self.replies_shown()) < VOTES_EACH:
            await self.do("more")
        for post in self.replies_shown()[: VOTES_EACH - 1]:
            await self.vote(post)


async def fill(platform: Swaylab, people: int, ranking: str) -> list[Reader]:
    posts = [
        {"post": str(n), "parent": "" if n == ROOT else str(ROOT), "text": f"{n}. {TEXT}"}
        for n in range(1, POSTS + 1)
    ]
    settings = {"seats": people, "ranking": ranking}
    slug = platform.site.study(settings, game="forum", material={"posts": posts})
    readers = await platform.join(people, JOINS_AT_ONCE, slug, Reader)
    await in_turns((reader.read_thread() for reader in readers), JOINS_AT_ONCE)
    stored = "SELECT count(*), count(DISTINCT room_id) FROM rooms_logentry WHERE events LIKE"
    assert platform.site.sql(f"{stored} '%\"Voted\"%'") == [(people * VOTES_EACH, 1)]
    return readers


async def pages_redrawn(readers: list[Reader]) -> int:
    """By one vote."""
    before = sum(reader.redraws for reader in readers)
    await readers[0].vote()
    await asyncio.sleep(1)
    return sum(reader.redraws for reader in readers) - before


async def bustle(readers: list[Reader], seconds: float) -> None:
    """All at once: most vote, and a tenth reload, ask for more replies or write one."""
    share = len(readers) // 20
    reloading, paging, voting = readers[:share], readers[share : 2 * share], readers[2 * share :]
    writers, page_every = itertools.cycle(voting), share / PAGES_PER_SECOND
    loads = {
        "A vote, until it is acknowledged": ([reader.vote for reader in voting], VOTE_EVERY),
        "A reload, until the thread is drawn": ([reader.enter for reader in reloading], page_every),
        "The next ten replies": ([partial(reader.do, "more") for reader in paging], page_every),
        "A reply, which everyone is told of": (
            [lambda: next(writers).do("reply", parent=ROOT, text=TEXT)],
            REPLY_EVERY,
        ),
    }
    results = await asyncio.gather(
        *(paced(*load, asyncio.sleep(seconds)) for load in loads.values())
    )
    for name, delays in zip(loads, results, strict=True):
        show(name, f"{delays.count:,} times", delays)


async def measure(options: argparse.Namespace, postgres: services.Postgres) -> None:
    async with swaylab(postgres) as platform:
        readers = await fill(platform, options.people, options.ranking)
        show("Pages redrawn by one vote", f"of {len(readers):,}", await pages_redrawn(readers))
        await bustle(readers, options.seconds)
        show("The server's memory", "", f"{platform.meter.megabytes():,.0f} MB")
        await platform.stop()
        platform.start()
        first, start = Reader(platform.urls[0]), time.monotonic()
        first.path, platform.browsers = readers[0].path, [first.browser]
        await first.enter()
        show("The first page after a restart", "", f"{time.monotonic() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=2000, help="20 or more (%(default)s)")
    parser.add_argument("--seconds", type=float, default=20, help="of the load (%(default)s)")
    parser.add_argument("--ranking", default="imbalance", help="of replies (%(default)s)")
    run(partial(measure, parser.parse_args()))


if __name__ == "__main__":
    main()
