"""The command that runs jobs for servers that share a Redis."""

from django.conf import settings

from swaylab.commands.bootstrap import prepare
from swaylab.errors import UserError
from swaylab.server.checks import refuse_unsafe


def worker(jobs: int) -> None:
    if not settings.CONFIG.redis_url:
        raise UserError("A worker needs REDIS_URL. Without it, each server runs its own jobs.")
    if jobs < 1:
        raise UserError("--jobs must be 1 or more.")
    refuse_unsafe()
    prepare()
    from swaylab.celery import app

    print(f"swaylab runs up to {jobs} jobs at a time. Press Ctrl+C to stop.", flush=True)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    # Threads are enough, because each only waits for its job's own process.
    app.worker_main(["--quiet", "worker", "--pool=threads", f"--concurrency={jobs}", *alone])
