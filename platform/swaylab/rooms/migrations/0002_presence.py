from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("rooms", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="room",
            name="resumed_at",
            field=models.FloatField(default=0, help_text="When its latest pause ended."),
        ),
        migrations.AddField(
            model_name="room",
            name="disconnected",
            field=models.JSONField(default=list, help_text="The seats that are shown as such."),
        ),
    ]
