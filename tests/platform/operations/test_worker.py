"""Jobs through Celery and Redis."""

import asyncio
from contextlib import closing

from tests.faults.cluster import Worker
from tests.support import services
from tests.support.people import form_values, links, until
from tests.support.site import Site

SIMULATION = "/analyses/?tool=simulations-voices"


async def test_a_job_waits_for_redis_and_one_that_dies_says_so(tmp_path):
    port = services.free_port()
    with Site(tmp_path, REDIS_URL=f"redis://127.0.0.1:{port}/0") as site:
        site.serve()
        async with site.visit(errors_expected=True):
            staff, panel = await site.staff(), f"/console/{site.study()}/data/?tool=export-"
            assert "Waiting for Redis" in (await staff.post(panel, {"format": "csv"})).text
            with services.redis(port), closing(Worker(site)) as worker:
                let_time_pass(site, "-1 minute")
                download = links(await outcome(staff, panel))["Download the data"]
                assert (await staff.http.get(download)).content.startswith(b"PK")

                await staff.post(SIMULATION, form_values((await staff.http.get(SIMULATION)).text))
                await until((folder := tmp_path / "data" / "jobs" / "2").exists, 90)
                worker.close()
                let_time_pass(site, "-1 minute")
                assert "Its process stopped" in await outcome(staff, SIMULATION)
                await until(lambda: not folder.exists())

                await staff.post(panel, {"format": "csv"})
                let_time_pass(site, "-1 hour")
                assert "No worker took it up" in await outcome(staff, panel)


def let_time_pass(site, change):
    site.sql(f"UPDATE jobs_job SET alive_at = datetime(alive_at, '{change}')")


async def outcome(staff, panel):
    async with asyncio.timeout(120):
        while 'class="working"' in (page := (await staff.http.get(panel)).text):
            await asyncio.sleep(0.2)
    return page
