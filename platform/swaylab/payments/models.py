from django.db import models
from django.utils.translation import gettext_lazy as _

from swaylab.participants.models import Participant
from swaylab.studies.models import Study


class Kind(models.TextChoices):
    BASE = "base", _("For taking part")
    BONUS = "bonus", _("Bonus")
    WAITING = "waiting", _("For waiting")
    PARTIAL = "partial", _("For your time")


class Batch(models.Model):
    """One payment file. Its entries are exported, and paid once an experimenter says so."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="batches")
    number = models.PositiveIntegerField()
    is_approval = models.BooleanField(help_text="Lists whom to approve on Prolific, not amounts.")
    created_at = models.DateTimeField(auto_now_add=True)
    paid_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="batch_number")]

    def __str__(self) -> str:
        return f"batch {self.number}"


class Payment(models.Model):
    """An amount in the study's currency. It is owed until it is in a batch."""

    participant = models.ForeignKey(Participant, models.PROTECT, related_name="payments")
    kind = models.CharField(max_length=20, choices=Kind)
    cents = models.PositiveIntegerField()
    payee = models.CharField(max_length=200, blank=True, help_text="Their recruiter id, if any.")
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="payments")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "kind"], name="owed_once")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.cents} cents"
