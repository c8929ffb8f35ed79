"""Payment files. An entry is in one batch at most, because a list that is sent twice pays twice."""

from collections import Counter, defaultdict
from statistics import median

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet, Sum

from swaylab.participants.models import Status
from swaylab.payments.models import Batch, Kind, Payment
from swaylab.studies import saving
from swaylab.studies.models import Study

ROWS_PER_FILE = 200  # Prolific's limit.
STATES = {
    "owed": Q(batch=None),
    "exported": Q(batch__isnull=False, batch__paid_at=None),
    "paid": Q(batch__paid_at__isnull=False),
}


def entries(study: Study) -> QuerySet[Payment]:
    return Payment.objects.filter(
        participant__study=study, participant__simulated=False, cents__gt=0
    )


@transaction.atomic
def export_owed(study: Study) -> list[Batch]:
    """Prolific pays base pay itself on approval, so there it must stay out of the bonus files."""
    study, batches = saving.lock(study.pk), []
    groups: dict[bool, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    on_prolific = {v.pk for v in study.versions.all() if v.design.recruitment.service == "prolific"}
    rows = entries(study).values_list("pk", "kind", "participant", "participant__version", "batch")
    for pk, kind, person, version, earlier in rows:
        if earlier is None:  # As a filter, this can mislead PostgreSQL into a quadratic plan.
            groups[version in on_prolific and kind == Kind.BASE][person].append(pk)
    for is_approval, by_person in sorted(groups.items()):
        people = sorted(by_person)
        for start in range(0, len(people), ROWS_PER_FILE):
            batch = study.batches.create(number=study.batches.count() + 1, is_approval=is_approval)
            ids = [
                pk for person in people[start : start + ROWS_PER_FILE] for pk in by_person[person]
            ]
            Payment.objects.filter(pk__in=ids).update(batch=batch)
            batches.append(batch)
    return batches


def batch_file(batch: Batch) -> str:
    """Prolific's bonus format: `id,amount` in pounds or dollars, with no header."""
    owed: Counter[str] = Counter()
    for entry in batch.payments.order_by("participant"):
        owed[entry.payee or f"participant-{entry.participant_id}"] += entry.cents
    if batch.is_approval:
        return "".join(f"{payee}\n" for payee in owed)
    return "".join(f"{payee},{cents // 100}.{cents % 100:02}\n" for payee, cents in owed.items())


def totals(study: Study) -> list[dict[str, object]]:
    """Cents of each kind in each state."""
    sums = {state: Sum("cents", filter=test, default=0) for state, test in STATES.items()}
    rows = entries(study).values("kind").annotate(people=Count("pk"), **sums).order_by("kind")
    return [dict(row) for row in rows]


def median_hourly_cents(study: Study) -> int | None:
    """Over those who finished, from their consent to their last page."""
    people = study.participants.filter(status=Status.FINISHED, ended_at__gt=F("consented_at"))
    earned = people.annotate(cents=Sum("payments__cents")).filter(
        simulated=False, cents__isnull=False
    )
    spans = earned.values_list("cents", F("ended_at") - F("consented_at"))
    return round(median(cents * 3600 / seconds for cents, seconds in spans)) if spans else None
