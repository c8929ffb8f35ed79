"""Write a report's page and tables into a folder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from swaylab.errors import UserError
from swaylab.tables.writing import write_csv
from swaylab_analysis.report.document import Report
from swaylab_analysis.report.page import render

PAGE = "report.html"


def write_report(report: Report, out: Path, *, inputs: Sequence[Path] = ()) -> Path:
    """Write the page and every table, and return the page's path. `inputs` are never replaced."""
    page = out / PAGE
    html = render(report)
    try:
        _refuse_to_replace(inputs, [page, *(out / table.filename for table in report.tables)])
        out.mkdir(parents=True, exist_ok=True)
        for table in report.tables:
            _write_frame(out / table.filename, table.frame)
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


def _write_frame(path: Path, frame: pd.DataFrame) -> None:
    cells = frame.astype(object).where(frame.notna(), None)
    write_csv(path, list(frame.columns), cells.itertuples(index=False, name=None))
