"""Loading the example studies. One that is there already is left as it is."""

import time
from pathlib import Path

from django.db import transaction

from swaylab.engine.settings import Material
from swaylab.exports.rehearsed import play_rooms
from swaylab.participants.models import Participant, Status
from swaylab.payments import ledger
from swaylab.rooms import log
from swaylab.studies.design import read_study
from swaylab.studies.models import Study
from swaylab.studies.saving import save_study

EXAMPLES = Path(__file__).parent / "studies"
REHEARSED_ROOMS = 12


@transaction.atomic
def load_examples() -> None:
    for path in sorted(EXAMPLES.glob("*.toml")):
        design, material = read_study(path)
        if not Study.objects.filter(slug=design.slug).exists():
            study = save_study(design, material)
            if design.rehearsal and not design.simulated_seats:
                _store_rehearsal(study, material)


def _store_rehearsal(study: Study, material: Material) -> None:
    design = study.design
    start = time.time() - design.rules.longest(design.game_settings)
    for room, entries in play_rooms(design, material, REHEARSED_ROOMS, seed=1, start=start):
        stored = log.create_room(study, room.state, entries)
        Participant.objects.bulk_create(
            Participant(
                study=study,
                identity=f"simulated:{stored.number}:{seat}",
                status=Status.PLAYING,
                simulated=True,
                consented_at=start,
                room=stored,
                seat=seat,
            )
            for seat in room.state.seats
        )
        ledger.settle_room(stored.pk, room.state)
