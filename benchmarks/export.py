"""A million events exported from the console, while 200 people play on the same server.

python benchmarks/export.py [--events N] [FORMAT ...]
"""

import argparse
import asyncio
import io
import json
import re
import time
import zipfile
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

import psutil
from load.ours import Swaylab, swaylab
from load.running import run, show
from load.traffic import ACT_EVERY, CROWD, mixed, paced

from tests.support import services
from tests.support.people import Staff

FORMATS = "csv", "xlsx", "stata"


async def peak_megabytes(server: psutil.Process, job: asyncio.Task[object]) -> float:
    """Of the job's process, as Linux counts it."""
    peak = 0.0
    while not job.done():
        for child in server.children():
            with suppress(OSError, IndexError):  # It has just ended.
                status = Path(f"/proc/{child.pid}/status").read_text()
                peak = max(peak, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6)
        await asyncio.sleep(0.2)
    return peak


async def export(platform: Swaylab, staff: Staff, format: str) -> tuple[bytes, float]:
    """Press the console's button and download the result. Gives it, and the seconds taken."""
    start = time.monotonic()
    panel = await staff.run_job(
        f"/console/{platform.history}/data/?tool=export-", {"format": format}
    )
    download = await staff.http.get(re.findall(r'href="([^"]+)">Download the data', panel)[0])
    return download.content, time.monotonic() - start


def moves_in(archive: bytes) -> int:
    tables = json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("manifest.json"))["tables"]
    return tables["picks"]["rows"] + tables["messages"]["rows"]


async def measure(options: argparse.Namespace, postgres: services.Postgres) -> None:
    async with swaylab(postgres) as platform:
        await platform.store_history(options.events)
        actions = mixed(await platform.gather(CROWD))
        show("Play without an export", "", await paced(actions, ACT_EVERY, asyncio.sleep(10)))
        async with aclosing((staff := Staff(platform.urls[0])).http):
            await staff.sign_in(platform.sign_in_path)
            for format in options.formats or FORMATS:
                job = asyncio.create_task(export(platform, staff, format))
                peak = asyncio.create_task(peak_megabytes(platform.meter.processes[0], job))
                delays = await paced(actions, ACT_EVERY, job)
                archive, seconds = job.result()
                assert moves_in(archive) == options.events
                figures = f"{seconds:.0f} s, {await peak:.0f} MB at the peak"
                show(f"An export of {options.events:,} events", format, figures)
                show("Play meanwhile", format, delays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(FORMATS))
    parser.add_argument("--events", type=int, default=10**6, help="picks and lines (%(default)s)")
    options = parser.parse_args()
    if unknown := set(options.formats) - set(FORMATS):
        parser.error(f"there is no format called {min(unknown)}")
    if options.events < 800 or options.events % 100:
        parser.error("--events must be a multiple of 100, and at least 800")
    run(partial(measure, options))


if __name__ == "__main__":
    main()
