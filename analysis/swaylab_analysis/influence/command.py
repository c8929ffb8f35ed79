"""`swaylab analyze influence`: from a folder of tables to a folder with a report."""

from pathlib import Path

from swaylab.analyses import Options, Progress
from swaylab_analysis.influence.analysis import InfluenceResult, analyze
from swaylab_analysis.influence.dataset import INPUTS, load
from swaylab_analysis.influence.findings import findings
from swaylab_analysis.influence.model_figures import model_gallery
from swaylab_analysis.influence.notes import notes
from swaylab_analysis.influence.report_tables import report_tables
from swaylab_analysis.influence.team_figures import team_gallery
from swaylab_analysis.report import Fact, Report, write_report
from swaylab_analysis.report.wording import noun


def run(source: Path, out: Path, options: Options, progress: Progress) -> Path:
    """Write report.html and every table as CSV into `out`, and return the report's path."""
    progress("Reading the tables")
    dataset = load(source)
    progress("Scoring the models")
    result = analyze(dataset, seed=options.seed)
    progress("Drawing the figures")
    report = build_report(result)
    progress("Writing the report")
    return write_report(report, out, inputs=[source / name for name in INPUTS])


def build_report(result: InfluenceResult) -> Report:
    """Everything that the page shows, ready for `write_report`."""
    return Report(
        title="Influence in teams",
        subject=result.provenance.title,
        simulated=result.provenance.rehearsal,
        facts=_facts(result),
        findings=findings(result),
        galleries=[model_gallery(result), team_gallery(result)],
        tables=report_tables(result),
        notes=notes(result),
    )


def _facts(result: InfluenceResult) -> list[Fact]:
    teams = result.team_summary
    amounts = {
        "team": len(teams),
        "member": int(teams.members.sum()),
        "private answer": int(teams.answers.sum()),
        "influence report": int(teams.reports.sum()),
    }
    return [Fact(f"{amount:,}", noun(amount, label)) for label, amount in amounts.items()]
