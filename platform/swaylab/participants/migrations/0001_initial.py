import django.db.models.deletion
from django.db import migrations, models

import swaylab.participants.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("rooms", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "identity",
                    models.CharField(
                        help_text="id:… from the study link, or else browser:… from a cookie.",
                        max_length=220,
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        default=swaylab.participants.models.new_token,
                        help_text="The secret in their own link.",
                        max_length=50,
                        unique=True,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("instructions", "Reading the instructions"),
                            ("waiting", "In the lobby"),
                            ("playing", "Playing"),
                            ("finished", "Finished"),
                            ("unmatched", "Got no team"),
                            ("screened_out", "Failed the check"),
                        ],
                        db_index=True,
                        default="instructions",
                        max_length=20,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                ("consented_at", models.FloatField()),
                ("check_attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "wrong_checks",
                    models.JSONField(default=list, help_text="Positions missed in the last try."),
                ),
                ("waiting_since", models.FloatField(null=True)),
                ("waiting_until", models.FloatField(null=True)),
                (
                    "connected_at",
                    models.FloatField(help_text="Latest connection to the lobby.", null=True),
                ),
                (
                    "seen_at",
                    models.FloatField(
                        help_text="Latest answer to the lobby's roll call.", null=True
                    ),
                ),
                ("seat", models.PositiveIntegerField(null=True)),
                (
                    "room",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="rooms.room",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "identity"), name="takes_part_once"),
                    models.UniqueConstraint(fields=("room", "seat"), name="one_to_a_seat"),
                ],
            },
        ),
    ]
