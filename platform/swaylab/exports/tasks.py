"""The export as a job."""

import shutil
import tempfile
from pathlib import Path

from swaylab.exports.stored import export_study
from swaylab.jobs.models import Job


def export(job: Job) -> Path:
    with tempfile.TemporaryDirectory(dir=job.folder) as tables:
        export_study(job.study, Path(tables))
        return Path(shutil.make_archive(str(job.folder / job.study.slug), "zip", tables))
