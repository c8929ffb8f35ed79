"""A register of withdrawals outside the database, so that restoring a backup undoes none.

Each is an empty file, named by the participant's number and a hash of their link's secret.
"""

from pathlib import Path

from django.conf import settings

from swaylab.accounts.models import digest
from swaylab.participants.models import Participant, Status
from swaylab.privacy import erasure

NOTE_SECONDS = 2


def folder() -> Path:
    return Path(settings.CONFIG.folder, "withdrawals")


def _name(participant_id: int, token: str) -> str:
    # After a restore, a number can be given out again. The hash tells the two people apart.
    return f"{participant_id}-{digest(token)}"


def _registered() -> set[str]:
    folder().mkdir(exist_ok=True)
    return {path.name for path in folder().glob("[0-9]*-*")}


def note() -> None:
    withdrawn = Participant.objects.filter(status=Status.WITHDREW).values_list("pk", "token")
    for name in {_name(*person) for person in withdrawn} - _registered():
        (folder() / name).touch()


def repeat() -> int:
    """Within a transaction, withdraw again those whom the database has forgotten. Counts them."""
    names = _registered()
    numbers = [name.partition("-")[0] for name in names]
    people = Participant.objects.exclude(status=Status.WITHDREW).in_bulk(numbers).values()
    forgotten = [person for person in people if _name(person.pk, person.token) in names]
    for participant in forgotten:
        erasure.request(participant)
    return len(forgotten)
