from typing import Any

from django.db import migrations
from django.db.models import F, Sum


def fill_lines(apps: Any, schema_editor: object) -> None:
    batch, line, payment = (
        apps.get_model("payments", name) for name in ("Batch", "Line", "Payment")
    )
    batch.objects.filter(is_approval=True).update(purpose="approve")
    filed = payment.objects.exclude(batch=None).values_list("batch", "participant")
    line.objects.bulk_create(
        line(batch_id=file, participant_id=person, cents=cents)
        for file, person, cents in filed.annotate(Sum("cents"))
    )


def recall_conduct(apps: Any, schema_editor: object) -> None:
    """Work out what the pay rule and erasure need from what was stored."""
    people = apps.get_model("participants", "Participant").objects
    withdrawn = people.filter(status="withdrew")
    withdrawn.filter(payments__kind="waiting").update(withdrew_after="unmatched")
    withdrawn.filter(payments__kind="base").update(withdrew_after="finished")
    withdrawn.exclude(room=None).update(awaits_log_erasure=True)
    waiting = people.exclude(waiting_since=None)
    waiting.exclude(seen_at=None).update(seconds_waited=F("seen_at") - F("waiting_since"))


class Migration(migrations.Migration):
    dependencies = [("payments", "0002_lines")]

    operations = [migrations.RunPython(fill_lines), migrations.RunPython(recall_conduct)]
