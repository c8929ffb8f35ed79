"""Putting uploaded files on disk under safe names."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from swaylab.errors import UserError

MAX_UPLOAD_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_UNPACKED_FILES = 50_000


def store(file: "UploadedFile[Any]", folder: Path) -> Path:
    """Django has already cut the name down to its last part."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (file.name or "upload")[-100:]
    with path.open("wb") as copy:
        copy.writelines(file.chunks())
    return path


@contextmanager
def on_disk(file: "UploadedFile[Any] | None") -> Iterator[Path]:
    if file is None:
        raise UserError("Choose a file first.")
    with tempfile.TemporaryDirectory() as folder:
        yield store(file, Path(folder))


def unpack(folder: Path) -> Path:
    """Unpack the folder's ZIP files, and give the innermost folder that holds everything."""
    for path in [path for path in folder.iterdir() if path.suffix.lower() == ".zip"]:
        try:
            with zipfile.ZipFile(path) as archive:
                files = [e for e in archive.infolist() if not _is_litter(e.filename)]
                if (
                    len(files) > MAX_UNPACKED_FILES
                    or sum(e.file_size for e in files) > MAX_UNPACKED_BYTES
                ):
                    raise UserError(
                        f"{path.name} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB "
                        f"or {MAX_UNPACKED_FILES:,} files."
                    )
                archive.extractall(folder, files)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
            raise UserError(f"{path.name} is damaged, has a password or is no ZIP file.") from None
        path.unlink()
    while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
        folder = inside[0]
    return folder


def _is_litter(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
