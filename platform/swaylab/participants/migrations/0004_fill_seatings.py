from typing import Any

from django.db import migrations


def fill_seatings(apps: Any, schema_editor: object) -> None:
    seating = apps.get_model("participants", "Seating")
    seated = apps.get_model("participants", "Participant").objects.exclude(room=None).order_by("pk")
    seating.objects.bulk_create(
        seating(participant_id=pk, version_id=version, room_id=room, seat=seat)
        for pk, version, room, seat in seated.values_list("pk", "version", "room", "seat")
    )


class Migration(migrations.Migration):
    dependencies = [("participants", "0003_seating")]

    operations = [migrations.RunPython(fill_seatings)]
