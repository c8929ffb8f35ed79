"""Commands that back the database up and restore it."""

from pathlib import Path

import django
from django.conf import settings

from swaylab.commands.bootstrap import explaining_database_errors
from swaylab.commands.progress import progress_line
from swaylab.errors import UserError
from swaylab.jobs.failures import explaining_failures
from swaylab.server.databases import refuse_lone_log


def backup(file: Path) -> None:
    django.setup()  # No migration: a backup is what one takes before an upgrade.
    from django.db import connection

    from swaylab.server import backups

    refuse_lone_log()
    with explaining_failures(file), explaining_database_errors(), progress_line():
        if not connection.introspection.table_names():
            name = connection.settings_dict["NAME"]
            raise UserError(f"{name} is empty. Set SWAYLAB_DATA_DIR and DATABASE_URL as served.")
        backups.write(file)
    print(f"Wrote {file}. It holds participants' ids and text, so keep it private.")


def restore(file: Path, without_withdrawals: bool) -> None:
    django.setup()
    from swaylab.server import backups

    with explaining_failures(settings.CONFIG.folder), explaining_database_errors(), progress_line():
        made_at, withdrawn, aside = backups.restore(file, without_withdrawals)
    print(f"Restored the backup of {made_at}. Later withdrawals, applied again: {withdrawn}.")
    if aside:
        names = ", ".join(sorted(path.name for path in aside.iterdir()))
        print(f"What it replaced is in {aside}: {names}.")
        print("No erasure reaches that folder, so delete it once you no longer need it.")
    print("Payment files made since then are forgotten. Check them before you pay anyone.")
