import secrets

from django.db import models
from django.urls import reverse

from swaylab.rooms.models import Room
from swaylab.studies.models import Study


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Status(models.TextChoices):
    INSTRUCTIONS = "instructions", "Reading the instructions"
    WAITING = "waiting", "In the lobby"
    PLAYING = "playing", "Playing"
    FINISHED = "finished", "Finished"
    UNMATCHED = "unmatched", "Got no team"
    SCREENED_OUT = "screened_out", "Failed the check"


class Participant(models.Model):
    """Someone who has consented. Times are seconds since the epoch, as in the rooms' log."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    identity = models.CharField(
        max_length=220, help_text="id:… from the study link, or else browser:… from a cookie."
    )
    token = models.CharField(
        max_length=50, unique=True, default=new_token, help_text="The secret in their own link."
    )
    status = models.CharField(
        max_length=20, choices=Status, default=Status.INSTRUCTIONS, db_index=True
    )
    simulated = models.BooleanField(default=False)
    consented_at = models.FloatField()
    check_attempts = models.PositiveSmallIntegerField(default=0)
    wrong_checks = models.JSONField(default=list, help_text="Positions missed in the last try.")
    waiting_since = models.FloatField(null=True)
    waiting_until = models.FloatField(null=True)
    connected_at = models.FloatField(null=True, help_text="Latest connection to the lobby.")
    seen_at = models.FloatField(null=True, help_text="Latest answer to the lobby's roll call.")
    room = models.ForeignKey(Room, models.PROTECT, null=True, related_name="participants")
    seat = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "identity"], name="takes_part_once"),
            models.UniqueConstraint(fields=["room", "seat"], name="one_to_a_seat"),
        ]

    def __str__(self) -> str:
        return f"participant {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("participant", args=[self.token])
