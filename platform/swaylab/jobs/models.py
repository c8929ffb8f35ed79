import shutil
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from swaylab.studies.models import Study


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    DISCARDED = "discarded"


ACTIVE = (Status.QUEUED, Status.RUNNING)
ANY_STUDY = "*"
"""The source of an upload that may come from any of its owner's studies."""


class Job(models.Model):
    """It belongs to a study, or else to the person who started it."""

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    task = models.CharField(max_length=50, help_text="An entry point in swaylab.tasks.")
    kind = models.CharField(max_length=50, blank=True, help_text="Such as which analysis.")
    options = models.JSONField(default=dict)
    label = models.TextField(blank=True, help_text="What sets this run apart from a usual one.")
    source = models.CharField(
        max_length=50, blank=True, help_text="The slug of the study whose data it holds, if any."
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    message = models.TextField(blank=True, help_text="What it is doing, or why it failed.")
    results = models.JSONField(default=list, help_text="[label, a file in its folder] pairs.")
    created_at = models.DateTimeField(auto_now_add=True)
    alive_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def folder(self) -> Path:
        return Path(settings.CONFIG.folder, "jobs", str(self.pk))

    @property
    def files(self) -> list[str]:
        return [name for _, name in self.results] if self.status == Status.DONE else []

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    def note(self, **changes: object) -> bool:
        """Change a job that is still under way. False says that it no longer is."""
        job = Job.objects.filter(pk=self.pk, status__in=ACTIVE)
        return bool(job.update(alive_at=timezone.now(), **changes))

    def delete_with_files(self) -> None:
        """One that is still running notices within a second, and ends."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.delete()

    def abandon(self, cause: str) -> None:
        """Fail a job that has no process left to tidy up after it."""
        if self.note(status=Status.FAILED, message=cause):
            shutil.rmtree(self.folder, ignore_errors=True)
