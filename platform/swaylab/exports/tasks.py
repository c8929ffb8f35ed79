"""The export as a job, for a download or for the API."""

import shutil
import tempfile
from pathlib import Path

from swaylab.analyses import Progress
from swaylab.engine.settings import Record
from swaylab.exports.formats import DownloadFormat
from swaylab.exports.stored import export_study
from swaylab.jobs.job_types import JobType
from swaylab.jobs.models import Job

API = "api"


class ExportOptions(Record):
    format: DownloadFormat = "csv"
    """CSV files, one XLSX workbook, or labelled Stata files."""


JOB_TYPE = JobType(
    "export",
    "",
    "Export",
    "Tidy tables with a codebook, the design and a manifest. You can export while rooms play.",
    ExportOptions,
    action="Export the data",
)


def export(job: Job, progress: Progress) -> dict[str, Path]:
    assert job.study
    if job.kind == API:
        export_study(job.study, job.folder, "exact_csv")
        return {path.name: path for path in job.folder.iterdir()}
    with tempfile.TemporaryDirectory(dir=job.folder) as tables:
        export_study(job.study, Path(tables), ExportOptions(**job.options).format, progress)
        progress("Packing the files")
        archive = shutil.make_archive(str(job.folder / job.study.slug), "zip", tables)
    return {"Download the data": Path(archive)}
