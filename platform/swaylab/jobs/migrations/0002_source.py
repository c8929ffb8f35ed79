from typing import Any

from django.db import migrations, models


def name_sources(apps: Any, schema_editor: object) -> None:
    """What an earlier upload held is no longer known, so any study of its owner may be in it."""
    for job in apps.get_model("jobs", "Job").objects.filter(reads_data=True):
        job.source = job.study.slug if job.study else "*"
        job.save(update_fields=["source"])


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="source",
            field=models.CharField(
                blank=True,
                help_text="The slug of the study whose data it holds, if any.",
                max_length=50,
            ),
        ),
        migrations.RunPython(name_sources),
        migrations.RemoveField(model_name="job", name="reads_data"),
    ]
