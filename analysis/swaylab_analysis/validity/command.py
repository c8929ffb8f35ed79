"""`swaylab analyze validity`: from any export to a folder with a report."""

from pathlib import Path

from swaylab.analyses import Progress
from swaylab_analysis.registry.validity import ValidityOptions
from swaylab_analysis.report import write_report
from swaylab_analysis.validity.analysis import analyze
from swaylab_analysis.validity.dataset import INPUTS, load
from swaylab_analysis.validity.reporting import build_report


def run(source: Path, out: Path, options: ValidityOptions, progress: Progress) -> Path:
    """Write report.html and every table as CSV into `out`, and return the report's path."""
    result = analyze(load(source, progress), options, progress)
    progress("Drawing the figures")
    report = build_report(result)
    return write_report(report, out, inputs=[source / name for name in INPUTS], progress=progress)
