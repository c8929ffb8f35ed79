"""A backup is a ZIP file: one snapshot of the database, and the secret that belongs with it."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from swaylab.accounts.models import digest
from swaylab.errors import UserError
from swaylab.jobs.models import Job
from swaylab.payments import ledger
from swaylab.privacy import erasure, register
from swaylab.rooms.runtime import Runtime

MANIFEST, DATABASE, SECRET = "backup.json", "database", "secret"


def write(out: Path) -> None:
    """Safe during play: a snapshot holds whole commits and stops no writer."""
    if out.exists():
        raise UserError(f"{out} exists already. Choose another name.")
    if not out.parent.is_dir():
        raise UserError(f"There is no folder {out.parent}.")
    # The mark tells this register from an older copy, and from a new installation's empty one.
    register.mark(mark := f"backup-{secrets.token_hex(8)}")
    manifest = {
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "mark": mark,
        "database": connection.display_name,
        "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
        "secret_sha256": digest(settings.SECRET_KEY),
    }
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        snapshot, draft = Path(scratch, DATABASE), Path(scratch, "draft")
        _dump(snapshot)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest))
            archive.write(snapshot, DATABASE)
            if not settings.CONFIG.secret_key:
                archive.writestr(SECRET, settings.SECRET_KEY)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(out)


def restore(path: Path, without_withdrawals: bool) -> tuple[str, int]:
    """Gives when the backup was made, and how many people have withdrawn since."""
    with tempfile.TemporaryDirectory(dir=settings.CONFIG.folder) as name:
        scratch = Path(name)
        manifest = _unpack(path, scratch)
        _refuse_misfit(manifest, has_secret=(scratch / SECRET).exists())
        if not (register.folder() / manifest["mark"]).exists() and not without_withdrawals:
            raise UserError(
                f"This would bring back the text of anyone who withdrew after {manifest['made_at']}"
                f". Copy the old installation's withdrawals folder to {register.folder()}, "
                "or add --without-withdrawals if it is lost."
            )
        if (scratch / SECRET).exists():
            (scratch / SECRET).chmod(0o600)
            (scratch / SECRET).replace(settings.CONFIG.folder / SECRET)
        _load(scratch / DATABASE)
    call_command("migrate", verbosity=0)
    # Results made since the backup would be taken for those of new jobs with the same numbers.
    shutil.rmtree(Job(pk=0).folder.parent, ignore_errors=True)
    Job.objects.all().delete()
    if withdrawn := erasure.request_again():
        asyncio.run(_erase())
    return manifest["made_at"], withdrawn


async def _erase() -> None:
    runtime = Runtime(on_departure=ledger.settle)
    await erasure.carry_out(runtime)
    await runtime.stop()
    runtime.database.close()


def _unpack(path: Path, scratch: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(scratch, {DATABASE} | ({SECRET} & set(archive.namelist())))
            return dict(json.loads(archive.read(MANIFEST)))
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise UserError(f"{path} is damaged, or is no backup of swaylab.") from None


def _refuse_misfit(manifest: dict[str, Any], has_secret: bool) -> None:
    if manifest["database"] != connection.display_name:
        raise UserError(
            f"This is a backup of {manifest['database']}, "
            f"but DATABASE_URL chooses {connection.display_name}."
        )
    if not set(map(tuple, manifest["migrations"])) <= set(MigrationLoader(None).graph.nodes):
        raise UserError("A newer swaylab, or one with other plugins, made this backup.")
    brings_its_own = has_secret and not settings.CONFIG.secret_key
    if not brings_its_own and manifest["secret_sha256"] != digest(settings.SECRET_KEY):
        # With another secret, someone who withdrew would no longer be recognised.
        raise UserError("SWAYLAB_SECRET_KEY must be as it was when the backup was made.")
    if connection.introspection.table_names():
        raise UserError(
            f"The database {connection.settings_dict['NAME']} is not empty. "
            "Stop the servers, and move it away or choose a new one."
        )


def _dump(snapshot: Path) -> None:
    if connection.vendor == "postgresql":
        return _run_client("pg_dump", "--format=custom", "--compress=0", f"--file={snapshot}")
    with connection.cursor() as cursor:
        # Unlike a copy of the file, this leaves out free pages and whatever they once held.
        cursor.execute("VACUUM INTO %s", [str(snapshot)])
    return None


def _load(snapshot: Path) -> None:
    connection.close()
    if connection.vendor == "postgresql":
        _run_client("pg_restore", "--single-transaction", "--no-owner", "--no-acl", str(snapshot))
    else:
        shutil.move(snapshot, connection.settings_dict["NAME"])


def _run_client(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise UserError(f"{program} is not installed. It comes with PostgreSQL's client programs.")
    address: dict[str, Any] = conninfo_to_dict(settings.CONFIG.database_url)
    # Every user of the computer can read a command line.
    password = {"PGPASSWORD": address.pop("password")} if "password" in address else {}
    command = [program, "--no-password", f"--dbname={make_conninfo(**address)}", *arguments]
    result = subprocess.run(command, env=os.environ | password, capture_output=True, text=True)
    if result.returncode:
        raise UserError(result.stderr.partition("\n")[0] or f"{program} was stopped.")
