"""Whether stages end on time under load."""

import asyncio
import re
import time
from contextlib import suppress

from load.browser import in_turns
from load.ours import JOINS_AT_ONCE, Swaylab
from load.participant import TriviaPlayer
from load.teams import SEATS, Refused
from load.traffic import Delays

DISCUSSION_SECONDS = 8
LINES_PER_SECOND = 5


def deadline(player: TriviaPlayer) -> float:
    return float(re.findall(r'deadline="([\d.]+)"', player.regions["clock"])[0])


async def next_stage(player: TriviaPlayer) -> float:
    """When the player's page shows the stage after this one."""
    step = player.step
    await player.until(lambda: player.step > step)
    return time.time()


async def shared_deadline(platform: Swaylab, rooms: int) -> Delays:
    """From one instant, at which every room's private answers time out, to each page's change."""
    slug = platform.study(private_seconds=10 + rooms / 50)
    players = await platform.join(rooms * SEATS, JOINS_AT_ONCE, slug)
    platform.seat(players)
    await asyncio.gather(*(player.finish_stage("ready") for player in players))
    instant, staff = max(map(deadline, players)) + 1, await platform.staff()

    async def add_time(player: TriviaPlayer) -> None:
        form = {"do": "add_time", "seconds": instant - deadline(player)}
        await staff.load(f"/console/{slug}/rooms/{player.room}/", form, allow_redirects=False)

    await in_turns((add_time(player) for player in players if player.seat == 1), 4)
    await asyncio.sleep(1)
    assert time.time() < instant and all(abs(deadline(p) - instant) < 0.002 for p in players)
    return Delays.of([end - instant for end in await asyncio.gather(*map(next_stage, players))])


async def chatting_stage(platform: Swaylab, teams: int) -> Delays:
    """By how much a stage outlasts its deadline on the pages of teams that chat all through it."""
    slug = platform.study(
        private_seconds=DISCUSSION_SECONDS - 1, question_seconds=DISCUSSION_SECONDS
    )
    players = await platform.gather(teams * SEATS, slug)

    async def chat(player: TriviaPlayer, end: float) -> None:
        while time.time() < end:
            with suppress(Refused):  # The last line may come too late.
                await player.say()
            await asyncio.sleep(1 / LINES_PER_SECOND)

    async def overrun(player: TriviaPlayer) -> float:
        end = deadline(player)
        shown, _ = await asyncio.gather(next_stage(player), chat(player, end))
        return shown - end

    return Delays.of(await asyncio.gather(*map(overrun, players)))
