from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("payments", "0003_fill_lines")]

    operations = [
        migrations.RemoveField(model_name="batch", name="is_approval"),
        migrations.RemoveField(model_name="payment", name="batch"),
    ]
