"""Running jobs. Each gets a process of its own, from the server or from Celery."""

import logging
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

from django.db import Error, connection
from django.db.models import Q
from django.utils import timezone

from swaylab import plugins
from swaylab.errors import UserError
from swaylab.jobs.failures import describe_failure
from swaylab.jobs.models import ANY_STUDY, Job, Status
from swaylab.studies.models import Study

ALIVE_SECONDS = 1
STOPPED = "Its process stopped, or could not write to the database. Try again."
UNEXPECTED = "An unexpected error, which is in the log."
logger = logging.getLogger(__name__)


def supervise(job_id: int) -> None:
    """A process can be ended at any point, gives back all its memory, and can't harm its parent."""
    # -P keeps the working directory, and any stray module in it, off the child's path.
    command = [sys.executable, "-P", "-m", "swaylab", "runjob", str(job_id)]
    with _left_to_rescue():
        is_queued = Job.objects.filter(pk=job_id, status=Status.QUEUED).exists()
        connection.close()
        if is_queued and subprocess.run(command).returncode:
            Job(pk=job_id).abandon(STOPPED)


@contextmanager
def _left_to_rescue() -> Iterator[None]:
    try:
        yield
    except Error as error:
        logger.error("The database failed during a job: %s", error)
    finally:
        connection.close()


def discard_results(study: Study) -> None:
    """Delete the exports and reports made from the study's data, and stop those under way."""
    could_export = Q(owner__is_superuser=True) | Q(owner__in=study.memberships.values("user"))
    holds_data = Q(source=study.slug) | Q(Q(study=study) | could_export, source=ANY_STUDY)
    jobs = Job.objects.filter(holds_data).exclude(status=Status.DISCARDED)
    for job in jobs:
        shutil.rmtree(job.folder, ignore_errors=True)  # One that is still running does it again.
    jobs.update(status=Status.DISCARDED, message="Deleted, because a participant withdrew.")


class Run:
    """A job in this process, which ends as soon as the job is cancelled."""

    def __init__(self, job: Job) -> None:
        self.job, self.message = job, ""
        self.has_ended = threading.Event()

    def carry_out(self) -> None:
        watcher = threading.Thread(target=self._show_life)
        watcher.start()
        try:
            outcome = self._outcome()
        finally:
            self.has_ended.set()
            watcher.join()
        if not self.job.note(**outcome) or outcome["status"] != Status.DONE:
            shutil.rmtree(self.job.folder, ignore_errors=True)

    def _outcome(self) -> dict[str, object]:
        job = self.job
        try:
            job.folder.mkdir(parents=True, exist_ok=True)
            results = plugins.load("tasks", job.task)(job, partial(setattr, self, "message"))
        except UserError as error:
            message = str(error).replace(str(job.uploads / "data"), "the upload")
            return {"status": Status.FAILED, "message": message}
        except Error as error:
            connection.close()
            logger.error("The database failed during %s: %s", job, error)
            return {"status": Status.FAILED, "message": describe_failure(error, job.folder)}
        except Exception as error:
            if Job.objects.filter(pk=job.pk, status=Status.RUNNING).exists():
                logger.exception("%s failed", job)
            message = describe_failure(error, job.folder) or UNEXPECTED
            return {"status": Status.FAILED, "message": message}
        shutil.rmtree(job.uploads, ignore_errors=True)
        named = [
            (label, path.relative_to(job.folder).as_posix()) for label, path in results.items()
        ]
        return {"status": Status.DONE, "message": "", "results": named}

    def _show_life(self) -> None:
        while not self.has_ended.wait(ALIVE_SECONDS):
            with suppress(Error), closing(connection):
                if not self.job.note(message=self.message):
                    shutil.rmtree(self.job.folder, ignore_errors=True)
                    os._exit(0)


def run(job_id: int) -> None:
    queued = Job.objects.filter(pk=job_id, status=Status.QUEUED)
    with _left_to_rescue():
        if queued.update(status=Status.RUNNING, message="", alive_at=timezone.now()):
            give_way()
            Run(Job.objects.get(pk=job_id)).carry_out()


def give_way() -> None:
    """Let live rooms have the processor first, where the system can."""
    if hasattr(os, "nice"):
        os.nice(10)
