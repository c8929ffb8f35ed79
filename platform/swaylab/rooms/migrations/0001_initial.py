import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="Room",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("game", models.CharField(max_length=50)),
                (
                    "phase",
                    models.CharField(
                        choices=[("preview", "Preview"), ("pilot", "Pilot"), ("live", "Live")],
                        max_length=10,
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=200)),
                (
                    "key",
                    models.CharField(
                        blank=True, help_text="Who may drop in: see room_key.", max_length=64
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("finished", "Finished"),
                        ],
                        db_index=True,
                        max_length=10,
                    ),
                ),
                ("step", models.PositiveIntegerField()),
                ("stage", models.CharField(max_length=50)),
                ("round", models.PositiveIntegerField()),
                ("deadline", models.FloatField()),
                ("lineup", models.CharField(max_length=20)),
                ("simulated_seats", models.PositiveIntegerField()),
                (
                    "missed",
                    models.JSONField(
                        help_text="By seat, the stages that timed out since its last move."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rooms",
                        to="studies.study",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rooms",
                        to="studies.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LogEntry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "room_id",
                        "seq",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("seq", models.PositiveIntegerField()),
                ("time", models.FloatField()),
                ("seat", models.PositiveIntegerField()),
                ("command", models.CharField(max_length=40)),
                ("events", models.TextField()),
                (
                    "room",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="log",
                        to="rooms.room",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="room",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="room_number"),
        ),
    ]
