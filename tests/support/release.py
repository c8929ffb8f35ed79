"""Release 0.1 itself, from the repository's history, to write data that later ones must open."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

from tests.support.services import require

COMMIT = "fbabf2b"
ROOTS = ("platform", "experiments", "analysis")


def check_out(folder):
    command = ["git", "archive", COMMIT, *ROOTS, "templates", "static", "docs", "README.md"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    require(archive.returncode == 0, f"the history of the repository, back to {COMMIT}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def python_path(folder):
    """The PYTHONPATH under which `python -m swaylab` is the release in this folder."""
    return os.pathsep.join(str(folder / root) for root in ROOTS)
