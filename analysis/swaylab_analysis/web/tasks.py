"""An analysis as a job. It reads a fresh export, so it equals the command's report."""

import shutil
import tempfile
from pathlib import Path

from swaylab import plugins
from swaylab.analyses import Analysis
from swaylab.errors import UserError
from swaylab.exports.stored import export_study
from swaylab.jobs.models import Job

ARCHIVE = "report-and-tables"


def analyze(job: Job) -> Path:
    out = job.folder / "report"
    with tempfile.TemporaryDirectory(dir=job.folder) as tables:
        job.note(message="Exporting the data")
        if not export_study(job.study, Path(tables))["rooms"]:
            raise UserError("Nobody has played yet, so there is nothing to analyse.")
        analysis: Analysis = plugins.load("analyses", job.argument)
        report = analysis.run(Path(tables), out, analysis.options(), lambda s: job.note(message=s))
    shutil.make_archive(str(job.folder / ARCHIVE), "zip", out)
    return report
