import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("pilot", "Pilot"),
                            ("live", "Live"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("generated_codes", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("design_json", models.TextField()),
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of the design and its material.", max_length=64
                    ),
                ),
                ("author", models.CharField(blank=True, max_length=150)),
                (
                    "reason",
                    models.TextField(blank=True, help_text="Why a frozen design was amended."),
                ),
                (
                    "changes",
                    models.JSONField(
                        default=list, help_text="What differs from the version before."
                    ),
                ),
                ("saved_at", models.DateTimeField()),
                ("frozen_at", models.DateTimeField(null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VersionMaterial",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="material",
                        serialize=False,
                        to="studies.version",
                    ),
                ),
                ("whole", models.JSONField()),
                (
                    "selected",
                    models.JSONField(help_text="By condition, the part that rooms play with."),
                ),
            ],
        ),
        migrations.AddField(
            model_name="study",
            name="latest",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="studies.version",
            ),
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="version_number"),
        ),
    ]
