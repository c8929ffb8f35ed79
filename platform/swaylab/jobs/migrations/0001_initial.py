import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "task",
                    models.CharField(help_text="An entry point in swaylab.tasks.", max_length=50),
                ),
                (
                    "kind",
                    models.CharField(
                        blank=True, help_text="Such as which analysis.", max_length=50
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                (
                    "label",
                    models.TextField(
                        blank=True, help_text="What sets this run apart from a usual one."
                    ),
                ),
                (
                    "reads_data",
                    models.BooleanField(help_text="Whether an erasure must discard its result."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("discarded", "Discarded"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                (
                    "message",
                    models.TextField(blank=True, help_text="What it is doing, or why it failed."),
                ),
                (
                    "results",
                    models.JSONField(
                        default=list, help_text="[label, a file in its folder] pairs."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("alive_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="studies.study",
                    ),
                ),
            ],
        ),
    ]
