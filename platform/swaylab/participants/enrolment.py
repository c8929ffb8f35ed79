"""Consent and the comprehension check. Repeating either step changes nothing."""

import time
from collections.abc import Sequence

from swaylab.participants.models import Participant, Status
from swaylab.studies.models import Study

CHECK_ATTEMPTS = 2


def enrol(study: Study, identity: str) -> Participant:
    participant, _ = study.participants.get_or_create(
        identity=identity, defaults={"consented_at": time.time()}
    )
    return participant


def record_check(participant: Participant, attempt: int, wrong: Sequence[int]) -> None:
    """Record try number `attempt`, unless it is on record already."""
    changes: dict[str, object] = {"check_attempts": attempt, "wrong_checks": list(wrong)}
    if not wrong:
        changes |= {"status": Status.WAITING, "waiting_since": time.time()}
    elif attempt >= CHECK_ATTEMPTS:
        changes |= {"status": Status.SCREENED_OUT}
    Participant.objects.filter(
        pk=participant.pk, status=Status.INSTRUCTIONS, check_attempts=attempt - 1
    ).update(**changes)
