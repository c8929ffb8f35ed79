import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("participants", "0002_identity"), ("payments", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Line",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cents", models.PositiveIntegerField()),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="payments.batch",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lines",
                        to="participants.participant",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="line",
            constraint=models.UniqueConstraint(fields=("batch", "participant"), name="listed_once"),
        ),
        migrations.AddField(
            model_name="batch",
            name="label",
            field=models.CharField(blank=True, help_text="Whose lines it holds.", max_length=300),
        ),
        migrations.AddField(
            model_name="batch",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("pay", "amounts to pay"),
                    ("approve", "people to approve"),
                    ("return", "people to ask for a return"),
                    ("pay-after-return", "amounts to pay after their return"),
                    ("credit", "people to grant credit"),
                ],
                default="pay",
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="payment",
            name="reason",
            field=models.TextField(blank=True, help_text="Why a correction was made."),
        ),
        migrations.AlterField(
            model_name="payment",
            name="cents",
            field=models.IntegerField(help_text="Only a correction can be negative."),
        ),
        migrations.AlterField(
            model_name="payment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("base", "For taking part"),
                    ("bonus", "Bonus"),
                    ("waiting", "For waiting"),
                    ("partial", "For your time"),
                    ("correction", "Correction"),
                ],
                max_length=20,
            ),
        ),
        migrations.RemoveConstraint(model_name="payment", name="owed_once"),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "correction"), _negated=True),
                fields=("participant", "kind"),
                name="earned_once",
            ),
        ),
    ]
