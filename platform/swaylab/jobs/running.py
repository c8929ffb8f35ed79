"""Starting and running jobs: in a child process, or on Celery where there is Redis."""

import logging
import subprocess
import sys
import threading
from datetime import timedelta

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from swaylab import plugins
from swaylab.errors import UserError
from swaylab.jobs.models import ACTIVE, Job, Status
from swaylab.studies.models import Study

ALIVE_SECONDS = 5
logger = logging.getLogger(__name__)


def start(study: Study, task: str, argument: str) -> None:
    """Start a job, unless the same one is under way."""
    if study.jobs.filter(task=task, argument=argument, status__in=ACTIVE).exists():
        return
    job = study.jobs.create(task=task, argument=argument)
    if not settings.CONFIG.redis_url:
        # -P keeps the working directory, and any stray module in it, off the child's path.
        command = [sys.executable, "-P", "-m", "swaylab", "runjob", str(job.pk)]
        threading.Thread(target=subprocess.run, args=[command], daemon=True).start()
        return
    from kombu.exceptions import OperationalError

    from swaylab.celery import run_job  # Slow to import, and not needed without Redis.

    try:
        run_job.delay(job.pk)
    except OperationalError:
        job.note(status=Status.FAILED, message="Redis could not be reached.")


def fail_abandoned(study: Study) -> None:
    """A job whose process has died must not look busy for ever."""
    now = timezone.now()
    died = Q(status=Status.RUNNING, alive_at__lt=now - timedelta(seconds=6 * ALIVE_SECONDS))
    ignored = Q(status=Status.QUEUED, alive_at__lt=now - timedelta(minutes=5))
    for job in study.jobs.filter(died | ignored):
        cause = "Its process stopped." if job.status == Status.RUNNING else "No worker took it up."
        job.note(status=Status.FAILED, message=cause)


def run(job_id: int) -> None:
    queued = Job.objects.filter(pk=job_id, status=Status.QUEUED)
    if not queued.update(status=Status.RUNNING, alive_at=timezone.now()):
        return
    job, ended = Job.objects.get(pk=job_id), threading.Event()
    threading.Thread(target=_show_life, args=[job, ended], daemon=True).start()
    try:
        job.folder.mkdir(parents=True, exist_ok=True)
        result = plugins.load("tasks", job.task)(job)
        job.note(status=Status.DONE, message="", result=str(result.relative_to(job.folder)))
    except UserError as error:
        job.note(status=Status.FAILED, message=str(error))
    except Exception:
        logger.exception("%s failed", job)
        job.note(status=Status.FAILED, message="An unexpected error, which is in the server's log.")
    finally:
        ended.set()


def _show_life(job: Job, ended: threading.Event) -> None:
    while not ended.wait(ALIVE_SECONDS):
        job.note()
    connection.close()
