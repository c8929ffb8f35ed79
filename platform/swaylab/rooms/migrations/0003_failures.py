from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rooms", "0002_presence"),
    ]

    operations = [
        migrations.AddField(
            model_name="room",
            name="error",
            field=models.CharField(
                blank=True, help_text="Where its game's code failed.", max_length=300
            ),
        ),
        migrations.AddField(
            model_name="room",
            name="has_failed",
            field=models.BooleanField(default=False, help_text="Whether that ended it."),
        ),
    ]
