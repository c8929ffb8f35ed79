from typing import Any

from django.db import migrations, models


def revoke_orphaned_tokens(apps: Any, schema_editor: object) -> None:
    """Removing a colleague left their tokens, which a new invitation would have revived."""
    tokens = apps.get_model("accounts", "Token").objects.filter(user__is_superuser=False)
    for token in tokens.select_related("study"):
        if not token.study.memberships.filter(user=token.user_id).exists():
            token.delete()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="auditentry",
            name="participant",
            field=models.BigIntegerField(db_index=True, help_text="Whom it concerns.", null=True),
        ),
        migrations.AddField(
            model_name="auditentry",
            name="reason",
            field=models.TextField(blank=True, help_text="Of an action on a participant."),
        ),
        migrations.RunPython(revoke_orphaned_tokens),
    ]
