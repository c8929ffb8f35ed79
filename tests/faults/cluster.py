"""Two servers, a Celery worker, Redis and PostgreSQL, each of which can be stopped and started."""

import asyncio
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import psycopg

from tests.support import services
from tests.support.site import Site


class Worker:
    """In a process group of its own, so that its jobs can die with it as in a container."""

    def __init__(self, site):
        self.log = site.folder / "worker.log"
        with self.log.open("a") as log:
            self.process = site.spawn(
                "swaylab", "worker", stdout=subprocess.PIPE, stderr=log, start_new_session=True
            )
        assert "Ctrl+C" in self.process.stdout.readline(), self.log.read_text()

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Cluster:
    def __init__(self, site, postgres, redis_port):
        self.site, self.postgres, self.redis_port = site, postgres, redis_port
        self.ports = [services.free_port() for _ in range(2)]
        self.urls = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.servers, self.worker, self.redis = {}, None, ExitStack()

    async def start(self):
        """All at once, on an empty database."""
        self.start_redis()
        await asyncio.gather(self.start_server(0), self.start_server(1), self.start_worker())

    async def start_server(self, number):
        self.servers[number] = await asyncio.to_thread(self.site.serve, port=self.ports[number])

    async def start_worker(self):
        self.worker = await asyncio.to_thread(Worker, self.site)

    def start_redis(self):
        self.redis.enter_context(services.redis(self.redis_port))

    def refuse_writes(self, refuse):
        """As a standby does that has not been promoted. Open connections are affected too."""
        with psycopg.connect(self.postgres.url("postgres"), autocommit=True) as connection:
            connection.execute(f"ALTER SYSTEM SET default_transaction_read_only = {refuse}")
            connection.execute("SELECT pg_reload_conf()")

    def logged(self):
        return self.site.logged() + self.worker.log.read_text()

    def close(self):
        self.redis.close()
        if self.worker:
            self.worker.close()


@contextmanager
def cluster(folder, **environment):
    with services.postgres() as postgres:
        port = services.free_port()
        urls = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": f"redis://127.0.0.1:{port}/0"}
        with Site(folder, **urls, **environment) as site:
            made = Cluster(site, postgres, port)
            try:
                yield made
            finally:
                made.close()
