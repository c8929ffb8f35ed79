"""What goes wrong. Each fault lasts `seconds`, and returns once what it broke is running again."""

import asyncio
import signal
import time

import psycopg

from swaylab.rooms.socket import DROP_AFTER, PING_EVERY
from tests.support.people import until

LONGEST_QUICK_STAGE = 4
HEARTBEAT_IS_HELD = "SELECT 1 FROM pg_locks WHERE relation = 'rooms_heartbeat'::regclass"


async def kill_a_server(trial, seconds):
    number = trial.rng.randrange(2)
    trial.cluster.servers[number].kill()
    await asyncio.sleep(seconds)
    await trial.cluster.start_server(number)


async def freeze_a_server(trial, seconds):
    """Unlike a dead one, it keeps its connections and any locks. The other must carry on."""
    number = trial.rng.randrange(2)
    process = trial.cluster.servers[number].process
    others = [player for player in trial.players if player.url != trial.cluster.urls[number]]
    try:
        await _freeze_within_a_transaction(trial, process)
        await asyncio.sleep(seconds)
        await trial.see_play_go_on(others)
    finally:
        process.send_signal(signal.SIGCONT)


async def _freeze_within_a_transaction(trial, process):
    """Most moments are harmless, so try for one at which it holds the heartbeat's row."""
    with psycopg.connect(trial.site.environment["DATABASE_URL"], autocommit=True) as watcher:
        give_up = time.monotonic() + 5
        while time.monotonic() < give_up:
            if watcher.execute(HEARTBEAT_IS_HELD).fetchall():
                process.send_signal(signal.SIGSTOP)
                await asyncio.sleep(0.1)
                if watcher.execute(HEARTBEAT_IS_HELD).fetchall():
                    return
                process.send_signal(signal.SIGCONT)
            await asyncio.sleep(0)
    process.send_signal(signal.SIGSTOP)


async def stop_both_servers(trial, seconds):
    processes = [server.process for server in trial.cluster.servers.values()]
    for process in processes:
        process.terminate()
    await until(lambda: all(process.poll() is not None for process in processes), 60)
    await _blackout(trial, LONGEST_QUICK_STAGE + seconds)
    await asyncio.gather(*map(trial.cluster.start_server, range(2)))


async def restart_redis(trial, seconds):
    trial.cluster.redis.close()
    await asyncio.sleep(seconds)
    await trial.see_play_go_on(trial.players)
    await asyncio.to_thread(trial.cluster.start_redis)


async def restart_postgres(trial, seconds):
    """Without a checkpoint, as after a crash, and with the servers' pools of connections full."""
    await asyncio.gather(
        *(trial.staff.http.get(f"{url}/console/") for url in trial.cluster.urls * 40)
    )
    await asyncio.to_thread(trial.cluster.postgres.stop)
    try:
        await _blackout(trial, seconds)
    finally:
        await asyncio.to_thread(trial.cluster.postgres.start)


async def refuse_writes(trial, seconds):
    trial.cluster.refuse_writes(True)
    await trial.stored(
        "SELECT time FROM rooms_heartbeat", lambda rows: rows[0][0] < time.time() - 1
    )
    await _blackout(trial, seconds)
    trial.cluster.refuse_writes(False)


async def kill_the_worker(trial, seconds):
    await trial.have_a_job_running()
    trial.cluster.worker.close()
    await asyncio.sleep(seconds)
    await trial.cluster.start_worker()


async def drop_every_socket(trial, seconds):
    for player in trial.players:
        player.hang_up()


async def stop_reading(trial, seconds):
    """The client goes on sending. In the end the server must hang up on it."""
    stalled = trial.rng.choice(trial.players)
    socket = await until(lambda: stalled.socket)
    stalled.read(False)
    await asyncio.sleep(seconds)
    if seconds > PING_EVERY + DROP_AFTER:
        await until(lambda: stalled.socket is not socket)
    await trial.see_play_go_on([p for p in trial.players if p is not stalled])
    stalled.read(True)


async def _blackout(trial, seconds):
    start = time.time()
    await asyncio.sleep(seconds)
    trial.blackouts.append((start, time.time()))


FAULTS = (
    kill_the_worker,
    kill_a_server,
    freeze_a_server,
    stop_both_servers,
    restart_redis,
    restart_postgres,
    refuse_writes,
    drop_every_socket,
    stop_reading,
)
