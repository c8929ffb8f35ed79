"""`swaylab analyze diffusion`: from a folder of data to a folder with a report."""

from pathlib import Path

from swaylab.analyses import Progress
from swaylab_analysis.catalog.diffusion import DiffusionOptions
from swaylab_analysis.diffusion.analysis import DiffusionResult, analyze
from swaylab_analysis.diffusion.dataset import INPUTS, Cascades, load
from swaylab_analysis.diffusion.figures import galleries
from swaylab_analysis.diffusion.findings import findings
from swaylab_analysis.diffusion.notes import notes
from swaylab_analysis.diffusion.report_tables import report_tables
from swaylab_analysis.report import Fact, Report, write_report
from swaylab_analysis.report.wording import noun


def run(source: Path, out: Path, options: DiffusionOptions, progress: Progress) -> Path:
    """Write report.html and every table as CSV into `out`, and return the report's path."""
    progress("Reading the data")
    report = build_report(analyze(load(source, options, progress), options, progress), progress)
    progress("Writing the report")
    inputs = [*(source / name for name in INPUTS), *filter(None, [options.network])]
    return write_report(report, out, inputs=inputs, progress=progress)


def build_report(result: DiffusionResult, progress: Progress = lambda step: None) -> Report:
    """Everything that the page shows, ready for `write_report`."""
    users, edges, cascades, adoptions, _ = result.dataset.iloc[0].tolist()
    amounts = {"participant": users, "adoption": adoptions}
    if isinstance(result.data, Cascades):
        amounts = {"user": users, "edge": edges, "cascade": cascades, "adoption": adoptions}
    return Report(
        title="Diffusion",
        subject=result.data.provenance.title,
        simulated=result.data.provenance.rehearsal,
        facts=[Fact(f"{amount:,}", noun(amount, label)) for label, amount in amounts.items()],
        findings=list(findings(result)),
        galleries=list(galleries(result, progress)),
        tables=list(report_tables(result)),
        notes=notes(result),
    )
