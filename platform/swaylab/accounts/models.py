import hashlib
import secrets
from typing import Any, Self

from django.conf import settings
from django.db import models

from swaylab.studies.models import Study


class Role(models.IntegerChoices):
    """Each can do all that the ones before it can."""

    ANALYST = 1, "analyst"
    EXPERIMENTER = 2, "experimenter"
    OWNER = 3, "owner"


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.user} as {self.get_role_display()}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Secret(models.Model):
    """Something that a random text opens. Only the text's hash is kept."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="%(class)ss")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, help_text="Who made it.")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **fields: Any) -> tuple[Self, str]:
        secret = secrets.token_urlsafe(32)
        made = cls(digest=digest(secret), **fields)
        made.save()
        return made, secret


class Invitation(Secret):
    role = models.PositiveSmallIntegerField(choices=Role)

    def __str__(self) -> str:
        return f"invitation as {self.get_role_display()}"


class Token(Secret):
    """Reads one study's tables through the API, for as long as its maker may."""

    def __str__(self) -> str:
        return f"token {self.pk}"


class SignInAttempt(models.Model):
    """One that has not succeeded. It names an account and never an address."""

    account = models.CharField(max_length=64, db_index=True, help_text="A hash of what was typed.")
    time = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"attempt at {self.time}"


class AuditEntry(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="audit")
    who = models.CharField(max_length=150)
    what = models.TextField()
    participant = models.BigIntegerField(null=True, db_index=True, help_text="Whom it concerns.")
    reason = models.TextField(blank=True, help_text="Of an action on a participant.")
    time = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.who}: {self.text}"

    @property
    def text(self) -> str:
        return f"{self.what}: {self.reason}" if self.reason else self.what
