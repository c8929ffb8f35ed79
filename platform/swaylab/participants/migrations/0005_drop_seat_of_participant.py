from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("participants", "0004_fill_seatings")]

    operations = [
        migrations.RemoveConstraint(model_name="participant", name="one_to_a_seat"),
        migrations.RemoveField(model_name="participant", name="room"),
        migrations.RemoveField(model_name="participant", name="seat"),
    ]
