import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("participants", "0002_identity"),
        ("payments", "0004_drop_batch_of_entry"),
    ]

    operations = [
        migrations.RenameField("participant", "track", "instruction_group"),
        migrations.AlterField(
            model_name="participant",
            name="instruction_group",
            field=models.CharField(help_text="Blank until it is drawn.", max_length=200),
        ),
        migrations.CreateModel(
            name="Seating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(default="game", max_length=50)),
                ("seat", models.PositiveIntegerField()),
                (
                    "result",
                    models.JSONField(
                        help_text="The text and values of the game's last word.", null=True
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seatings",
                        to="participants.participant",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seatings",
                        to="rooms.room",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        help_text="What they play under. It tells the same as the one they consented to.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.version",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="seating",
            constraint=models.UniqueConstraint(fields=("participant", "step"), name="seated_once"),
        ),
        migrations.AddConstraint(
            model_name="seating",
            constraint=models.UniqueConstraint(fields=("room", "seat"), name="one_to_each_seat"),
        ),
    ]
