from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("rooms", "0003_failures")]

    operations = [migrations.RenameField("room", "step", "stage_number")]
