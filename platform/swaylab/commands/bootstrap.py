"""Getting Django and its database ready for a command."""

import io
import logging

import django
from django.core.management import call_command
from django.db import DatabaseError, connection

from swaylab.errors import UserError


def prepare() -> None:
    """Set Django up, and create or upgrade the database's tables."""
    django.setup()
    pool_log = logging.getLogger("psycopg.pool")
    pool_log.disabled = True  # It would repeat the error below for each attempt.
    try:
        call_command("migrate", verbosity=0, stdout=io.StringIO())
    except DatabaseError as error:
        name = connection.settings_dict["NAME"]
        raise UserError(f"Cannot use the database {name}: {str(error).splitlines()[0]}") from None
    pool_log.disabled = False
    connection.close()
