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
            name="Roster",
            fields=[
                ("server", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("time", models.FloatField()),
                ("participants", models.JSONField()),
            ],
        ),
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
                    "phase",
                    models.CharField(
                        choices=[("preview", "Preview"), ("pilot", "Pilot"), ("live", "Live")],
                        max_length=10,
                    ),
                ),
                ("identity", models.CharField(help_text="See identities.py.", max_length=220)),
                (
                    "recruiter_id",
                    models.CharField(blank=True, help_text="As in their link.", max_length=200),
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
                            ("questionnaire", "In a questionnaire"),
                            ("instructions", "Reading the rules"),
                            ("waiting", "In the lobby"),
                            ("playing", "Playing"),
                            ("closing", "In the last questions"),
                            ("finished", "Finished"),
                            ("screened_out", "Failed the check"),
                            ("unmatched", "Got no place"),
                            ("broke_up", "Team broke up"),
                            ("dropped", "Dropped out"),
                            ("removed", "Removed"),
                            ("withdrew", "Withdrew"),
                        ],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                ("awaits_erasure", models.BooleanField(db_index=True, default=False)),
                ("simulated", models.BooleanField(default=False)),
                ("track", models.CharField(help_text="See briefing.py.", max_length=200)),
                ("team_code", models.CharField(blank=True, max_length=40)),
                ("condition", models.CharField(blank=True, max_length=200)),
                ("seat", models.PositiveIntegerField(null=True)),
                ("check_attempts", models.PositiveSmallIntegerField(default=0)),
                (
                    "wrong_checks",
                    models.JSONField(default=list, help_text="Positions missed in the last try."),
                ),
                ("failed_attention_checks", models.PositiveSmallIntegerField(default=0)),
                ("consented_at", models.FloatField()),
                ("waiting_since", models.FloatField(null=True)),
                ("waiting_until", models.FloatField(null=True)),
                (
                    "connected_at",
                    models.FloatField(help_text="When they last came or went.", null=True),
                ),
                (
                    "seen_at",
                    models.FloatField(
                        help_text="Latest answer to the lobby's roll call.", null=True
                    ),
                ),
                (
                    "away_since",
                    models.FloatField(help_text="While playing without a connection.", null=True),
                ),
                ("ended_at", models.FloatField(null=True)),
                ("hidden_seconds", models.FloatField(default=0)),
                ("disconnections", models.PositiveIntegerField(default=0)),
                ("pings", models.PositiveIntegerField(default=0)),
                ("total_delay", models.FloatField(default=0)),
                ("longest_delay", models.FloatField(default=0)),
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
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="studies.version",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Response",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("questionnaire", models.CharField(max_length=40)),
                (
                    "answers",
                    models.JSONField(help_text="[item, answer] pairs, in the order shown."),
                ),
                ("attempts", models.PositiveSmallIntegerField()),
                (
                    "is_final",
                    models.BooleanField(
                        help_text="False while a comprehension check has a try left."
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="responses",
                        to="participants.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=20, unique=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "phase",
                    models.CharField(
                        choices=[("preview", "Preview"), ("pilot", "Pilot"), ("live", "Live")],
                        max_length=10,
                    ),
                ),
                ("draw", models.PositiveIntegerField()),
                ("condition", models.CharField(max_length=200)),
                ("seat", models.PositiveIntegerField(null=True)),
                ("filled", models.JSONField()),
                ("time", models.FloatField()),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="rooms.room",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "phase", "draw"), name="one_draw")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("study", "identity"), name="takes_part_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("room", "seat"), name="one_to_a_seat"),
        ),
        migrations.AddConstraint(
            model_name="response",
            constraint=models.UniqueConstraint(
                fields=("participant", "questionnaire"), name="answered_once"
            ),
        ),
    ]
