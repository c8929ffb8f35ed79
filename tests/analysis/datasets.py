"""Public data that is not distributed with the project."""

import os
from pathlib import Path

import pytest


def dataset(name):
    """Its folder. Without one, the test is skipped."""
    datasets = os.environ.get("SWAYLAB_DATASETS")
    if not datasets or not (Path(datasets) / name).is_dir():
        pytest.skip(f"SWAYLAB_DATASETS does not name a folder that holds {name}")
    return Path(datasets) / name
