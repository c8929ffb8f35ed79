"""Write a report's page and tables into a folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab.tables.writing import write_csv
from swaylab_analysis.report.document import Report, Table
from swaylab_analysis.report.page import render

PAGE = "report.html"
_CELLS_AT_ONCE = 200_000


def write_report(
    report: Report,
    out: Path,
    *,
    inputs: Sequence[Path] = (),
    progress: Progress = lambda step: None,
) -> Path:
    """Write the page and every table, and return the page's path. `inputs` are never replaced."""
    progress("Writing the report")
    page = out / PAGE
    html = render(report)
    try:
        _refuse_to_replace(inputs, [page, *(out / table.filename for table in report.tables)])
        out.mkdir(parents=True, exist_ok=True)
        for table in report.tables:
            write_csv(out / table.filename, list(table.frame.columns), _rows(table, progress))
        page.write_text(html, encoding="utf-8")
    except (FileExistsError, NotADirectoryError):
        raise UserError(f"Can't write the report to {out}: it is not a folder.") from None
    except OSError as error:
        raise UserError(f"Can't write {error.filename or out}: {error.strerror}.") from None
    return page


def _refuse_to_replace(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Compares files rather than names, since a link gives one file several."""
    for output in filter(Path.exists, outputs):
        for source in filter(Path.exists, inputs):
            if output.samefile(source):
                raise UserError(
                    f"Writing {output} would replace the input {source}. Choose another folder."
                )


def _rows(table: Table, progress: Progress) -> Iterator[tuple[object, ...]]:
    """In parts, since a whole table of Python objects takes several times its own memory."""
    frame = table.frame
    step = max(1, _CELLS_AT_ONCE // max(1, len(frame.columns)))
    for start in range(0, len(frame), step):
        if start:
            progress(f"Writing {table.filename}, row {start:,} of {len(frame):,}")
        part = frame.iloc[start : start + step]
        yield from part.astype(object).where(part.notna(), None).itertuples(index=False, name=None)
