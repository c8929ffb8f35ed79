"""A register of withdrawals outside the database, so that restoring a backup undoes none.

Each is an empty file, named by the participant's number and a hash of their link's secret.
"""

from pathlib import Path

from django.conf import settings

from swaylab import disk
from swaylab.accounts.models import digest
from swaylab.participants.models import Participant, Status


def folder() -> Path:
    return Path(settings.CONFIG.folder, "withdrawals")


def mark(name: str) -> None:
    folder().mkdir(exist_ok=True)
    (folder() / name).touch()
    disk.sync(folder())  # An empty file is only an entry in its folder.


def add(participant: Participant) -> None:
    mark(_name(participant))


def holds(participant: Participant) -> bool:
    return (folder() / _name(participant)).exists()


def forgotten() -> list[Participant]:
    """Those who withdrew, though the database does not say so."""
    names = {path.name for path in folder().glob("[0-9]*-*")}
    numbers = [name.partition("-")[0] for name in names]
    people = Participant.objects.exclude(status=Status.WITHDREW).in_bulk(numbers).values()
    return [person for person in people if _name(person) in names]


def _name(participant: Participant) -> str:
    # After a restore, a number can be given out again. The hash tells the two people apart.
    return f"{participant.pk}-{digest(participant.token)}"
