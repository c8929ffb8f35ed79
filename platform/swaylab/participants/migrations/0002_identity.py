from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("participants", "0001_initial"),
        ("rooms", "0002_presence"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="participant",
            name="awaits_log_erasure",
            field=models.BooleanField(
                db_index=True,
                default=False,
                help_text="Their moves go once their room has finished.",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="browser",
            field=models.CharField(
                blank=True, help_text="A keyed hash of a cookie.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="excluded",
            field=models.TextField(
                blank=True, help_text="Why analyses leave them out, if they do."
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="flags",
            field=models.CharField(blank=True, help_text="Separated by spaces.", max_length=200),
        ),
        migrations.AddField(
            model_name="participant",
            name="listing",
            field=models.CharField(
                blank=True,
                help_text="The recruiter's id for the study, as in their link.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="proof",
            field=models.CharField(
                blank=True, help_text="A keyed hash: see admission.py.", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="released_until",
            field=models.FloatField(help_text="Until then their id admits a browser.", null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="seconds_waited",
            field=models.FloatField(default=0, help_text="With the lobby's page connected."),
        ),
        migrations.AddField(
            model_name="participant",
            name="withdrew_after",
            field=models.CharField(
                blank=True, help_text="The ending that they had reached, if any.", max_length=20
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="withheld",
            field=models.TextField(blank=True, help_text="Why their pay is held back, if it is."),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(fields=["study", "browser"], name="by_browser"),
        ),
    ]
