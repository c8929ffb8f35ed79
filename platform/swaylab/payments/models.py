from django.db import models
from django.utils.translation import gettext_lazy as _

from swaylab.participants.models import Participant


class Kind(models.TextChoices):
    BASE = "base", _("For taking part")
    BONUS = "bonus", _("Bonus")
    WAITING = "waiting", _("For waiting")


class Payment(models.Model):
    """An amount owed, in the study's currency."""

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="payments")
    kind = models.CharField(max_length=20, choices=Kind)
    cents = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "kind"], name="owed_once")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.cents} cents"
