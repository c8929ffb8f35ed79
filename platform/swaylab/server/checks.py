"""What production refuses to start with. `swaylab check --deploy` lists the same."""

import ipaddress
import os
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings
from django.core.checks import Error
from django.db import connection

from swaylab.server.config import Config

SECRET_LENGTH, TOKEN_LENGTH = 50, 20
HIGHEST_COMMAND_RATE = 100
LOCAL_SUFFIXES = (".local", ".lan", ".internal", ".home.arpa")


def refuse_unsafe(databases: Sequence[str] = ()) -> None:
    """Exits rather than raises, because another ASGI server would print a traceback."""
    if settings.CONFIG.is_production and (
        errors := check_environment() + check_durability(databases=databases)
    ):
        sys.exit("\n".join(f"swaylab: {error.msg}" for error in errors))


def check_environment(**_: Any) -> list[Error]:
    return [Error(problem, id="swaylab.E001") for problem in unsafe_settings(settings.CONFIG)]


def check_durability(databases: Sequence[str] | None = None, **_: Any) -> list[Error]:
    if not databases or connection.vendor != "postgresql":
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM pg_settings "
            "WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'"
        )
        return [
            Error(f"PostgreSQL has {name} off, so a crash can lose moves.", id="swaylab.E002")
            for (name,) in cursor.fetchall()
        ]


def unsafe_settings(config: Config) -> Iterator[str]:
    if config.is_production and not config.is_secure:
        if not _is_local_network(config.host):
            yield "SWAYLAB_URL must start with https://, because its address is a public one."
        elif not config.allow_http:
            yield (
                "SWAYLAB_URL starts with http://, so others on the network can read links and "
                "passwords. Use https://, or accept that with SWAYLAB_ALLOW_HTTP=1."
            )
    if len(secret := config.secret()) < SECRET_LENGTH or len(set(secret)) < 10:
        yield f"SWAYLAB_SECRET_KEY must be {SECRET_LENGTH} random characters or more, or unset."
    if 0 < len(config.metrics_token) < TOKEN_LENGTH:
        yield f"SWAYLAB_METRICS_TOKEN must be {TOKEN_LENGTH} characters or more, or unset."
    if config.demo:
        yield "SWAYLAB_DEMO lets any visitor start games. Run the demo without SWAYLAB_URL."
    if config.log_details:
        yield "SWAYLAB_LOG_DETAILS puts participants' links and text in the log. Unset it."
    if config.command_rate > HIGHEST_COMMAND_RATE:
        yield f"SWAYLAB_COMMAND_RATE over {HIGHEST_COMMAND_RATE} lets one seat slow all the others."
    if os.name == "posix" and config.folder.stat().st_mode & 0o007:
        yield f"SWAYLAB_DATA_DIR is open to this computer's other users: chmod o= {config.folder}"


def _is_local_network(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(LOCAL_SUFFIXES)
