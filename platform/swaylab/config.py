"""Settings that come from the environment."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import dj_database_url
from pydantic import Field, HttpUrl, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from swaylab.errors import UserError, explain


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SWAYLAB_", env_ignore_empty=True)

    data_dir: Path = Path("~/.swaylab")
    database_url: str = Field(default="", validation_alias="DATABASE_URL")
    redis_url: str = Field(default="", validation_alias="REDIS_URL")
    url: HttpUrl | None = None
    secret_key: str = ""
    command_rate: float = Field(default=20, gt=0)
    demo: bool = False

    @property
    def folder(self) -> Path:
        folder = self.data_dir.expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @property
    def origin(self) -> str:
        """The public address as a browser's Origin header spells it, or "" if there is none."""
        return "/".join(str(self.url).split("/")[:3]) if self.url else ""

    def secret(self) -> str:
        """The given secret, or one that is generated once and kept in the data directory."""
        if self.secret_key:
            return self.secret_key
        path = self.folder / "secret"
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as draft:
                draft.write(secrets.token_urlsafe(50))
            # A link appears whole and never replaces, so servers that start together agree.
            with suppress(FileExistsError):
                os.link(draft.name, path)
            Path(draft.name).unlink()
        return path.read_text(encoding="ascii")

    def database(self) -> dict[str, Any]:
        url = self.database_url
        if url and not url.startswith(("postgres://", "postgresql://", "sqlite:///")):
            raise UserError("DATABASE_URL must start with postgresql:// or sqlite:///.")
        try:
            database = dict(dj_database_url.parse(url or "sqlite:///"))
        except ValueError:
            raise UserError("DATABASE_URL is not a valid URL.") from None
        if url.startswith("postgres"):
            options: Any = database.get("OPTIONS", {})
            pool = {"min_size": 2, "max_size": 20, "timeout": 10}
            return database | {"OPTIONS": options | {"pool": pool}, "CONN_HEALTH_CHECKS": True}
        return database | {
            "NAME": database["NAME"] if url else self.folder / "swaylab.sqlite3",
            "OPTIONS": {
                # WAL lets pages read during a commit; FULL makes a commit survive a power cut.
                # secure_delete overwrites erased text, instead of leaving it in free pages.
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
                "PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
            },
        }


def read_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        name, _, cause = explain(error).partition(": ")
        raise UserError(f"SWAYLAB_{name.upper()}: {cause}") from None
