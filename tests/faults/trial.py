"""Teams play trivia across two servers while faults strike, one after another."""

import asyncio
import io
import time
import zipfile
from collections import defaultdict
from contextlib import asynccontextmanager
from random import Random

from swaylab import plugins
from swaylab.engine.codec import Entry
from swaylab.engine.room import Room
from tests.faults import audit
from tests.faults.cluster import cluster
from tests.faults.faults import LONGEST_QUICK_STAGE
from tests.faults.players import Player
from tests.support.people import to_discussion, until

PATIENCE = 90
COMMON = {"rounds": 9, "questions_per_round": 5, "chat_rate": 1000}
QUICK = COMMON | {
    **dict.fromkeys(["welcome_seconds", "first_survey_seconds", "survey_seconds"], 1),
    "private_seconds": 1,
    "question_seconds": 1 + LONGEST_QUICK_STAGE,
    "feedback_seconds": LONGEST_QUICK_STAGE,
}
SLOW = COMMON | {"question_seconds": 3600}
"""In these rooms no new stage comes to redraw a page that a fault has left stale."""


class Trial:
    def __init__(self, cluster, seed):
        self.cluster, self.site, self.rng = cluster, cluster.site, Random(seed)
        self.players, self.tasks, self.blackouts = [], [], []
        self.rooms = defaultdict(lambda: Room(plugins.game("trivia")))
        self.is_on = asyncio.Event()
        self.logs = defaultdict(list)

    async def gather(self, teams, pause):
        self.slugs = [self.site.study(s, dropouts={"idle_stages": 1000}) for s in (SLOW, QUICK)]
        self.staff = await self.site.staff()
        for number in range(teams):
            is_quick = number >= teams // 2
            team = await self.site.team(self.slugs[is_quick], urls=self.cluster.urls)
            if not is_quick:
                await to_discussion(team)
            for person in team:
                await person.disconnect()
                rng = Random(self.rng.random())
                player = Player(person.path, number + 1, person.seat, self.cluster.urls, rng)
                self.players.append(player)
                work = player.stay_connected(), player.play(self.is_on, pause)
                self.tasks += map(asyncio.create_task, work)

    async def strike(self, fault, seconds):
        """Gives the seconds from the fault's end until every page shows what is stored."""
        await self._split_teams()
        await self.start_job()
        self.is_on.set()
        await asyncio.sleep(self.rng.uniform(0.2, 1.5))
        await fault(self, seconds)
        self.is_on.clear()
        ended = time.monotonic()
        await self.converge()
        return time.monotonic() - ended

    async def _split_teams(self):
        """After a server's absence, everyone is on the other."""

        def is_split():
            strays = [p for p in self.players if p.url != p.urls[1 - p.seat % 2]]
            for player in strays:
                player.hang_up()
            return not strays and all(player.socket and player.step for player in self.players)

        await until(is_split, PATIENCE)

    async def converge(self, patience=PATIENCE):
        """Every command is answered, no deadline is overdue, and each page matches the log."""
        behind, give_up = self.players, time.monotonic() + patience
        while True:
            await self._read_logs()
            if not (behind := [player for player in behind if not self._has_converged(player)]):
                return
            seats = [(player.room, player.seat) for player in behind]
            assert time.monotonic() < give_up, f"these rooms' seats did not converge: {seats}"
            await asyncio.sleep(0.05)

    def _has_converged(self, player):
        room = self.rooms[player.room]
        is_settled = player.socket and not player.pending and room.state.deadline > time.time()
        return is_settled and player.page == audit.page(room, player.seat)

    async def _read_logs(self):
        rooms = {player.room for player in self.players}
        unread = " OR ".join(f"(room_id = {n} AND seq > {len(self.logs[n])})" for n in rooms)
        columns = ", ".join(Entry._fields)
        query = f"SELECT room_id, {columns} FROM rooms_logentry WHERE {unread} ORDER BY 1, 2"
        for number, *row in await asyncio.to_thread(self.site.sql, query):
            self.logs[number].append(entry := Entry(*row))
            self.rooms[number].replay([entry])

    async def see_play_go_on(self, players):
        """Each gets an answer to a command that is sent from now on."""
        sent = {player: len(player.sent) for player in players}
        await until(lambda: all(len(p.refusals) > n for p, n in sent.items()), PATIENCE)

    async def stored(self, query, accept):
        async with asyncio.timeout(PATIENCE):
            while not accept(rows := await asyncio.to_thread(self.site.sql, query)):
                await asyncio.sleep(0.02)
        return rows

    async def start_job(self):
        export = {"format": self.rng.choice(["csv", "xlsx"])}
        page = await self.staff.post(self._panel(self.rng.choice(self.slugs)), export)
        page.raise_for_status()

    async def have_a_job_running(self):
        async with asyncio.timeout(PATIENCE):
            while ("running",) not in (statuses := self.site.sql("SELECT status FROM jobs_job")):
                await (asyncio.sleep(0.01) if ("queued",) in statuses else self.start_job())

    def _panel(self, slug):
        return f"/console/{slug}/data/?tool=export-"

    async def evidence(self):
        jobs = await self.stored(
            "SELECT j.id, j.status, message, slug FROM jobs_job j "
            "JOIN studies_study s ON s.id = study_id",
            lambda jobs: not {status for _, status, *_ in jobs} & {"queued", "running"},
        )
        await self.converge()
        await self._read_logs()
        seats = [audit.Seat(p.room, p.seat, p.sent, p.refusals) for p in self.players]
        outcomes = [await self._outcome(*job) for job in jobs]
        return audit.Evidence(self.logs, seats, self.blackouts, outcomes, self.cluster.logged())

    async def _outcome(self, job, status, message, slug):
        page = await self.staff.http.get(self._panel(slug))
        result = await self.staff.http.get(f"/jobs/{job}/{slug}.zip")
        is_explained = bool(message) and f'role="alert">{message}<' in page.text
        return status, is_explained, zipfile.is_zipfile(io.BytesIO(result.content))


@asynccontextmanager
async def trial(folder, seed, teams, pause):
    """Half of the teams are in quick rooms. Each player acts once in `pause` seconds on average."""
    with cluster(folder) as servers:
        await servers.start()
        async with servers.site.visit(errors_expected=True):
            made = Trial(servers, seed)
            try:
                await made.gather(teams, pause)
                yield made
            finally:
                for task in made.tasks:
                    task.cancel()
                await asyncio.gather(*made.tasks, return_exceptions=True)
