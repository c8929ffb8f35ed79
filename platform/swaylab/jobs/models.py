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


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Job(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    task = models.CharField(max_length=50, help_text="An entry point in swaylab.tasks.")
    argument = models.CharField(max_length=50, blank=True)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    message = models.TextField(blank=True, help_text="What it is doing, or why it failed.")
    result = models.CharField(max_length=200, blank=True, help_text="A file in its folder.")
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

    def note(self, **changes: object) -> None:
        Job.objects.filter(pk=self.pk).update(alive_at=timezone.now(), **changes)
