"""Render a report as one HTML page with no script and no outside request."""

from functools import cache

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from swaylab_analysis.report.document import Column, Report, Table
from swaylab_analysis.report.wording import count, interval, number

MAX_ROWS = 40


def render(report: Report) -> str:
    """The whole page."""
    return _environment("swaylab_analysis.report").get_template("report.html").render(report=report)


def render_part(package: str, template: str, **values: object) -> Markup:
    """A template in the package's `templates` folder, with every value escaped."""
    return Markup(_environment(package).get_template(template).render(values))


def _shown_rows(table: Table) -> list[list[str]]:
    head = table.frame.head(MAX_ROWS)
    columns = [[_cell(value, c) for value in head[c.name]] for c in table.shown]
    return [list(row) for row in zip(*columns, strict=True)]


def _cell(value: float | str, column: Column) -> str:
    if pd.isna(value):
        return "–"
    if column.number_format is None:
        return column.labels.get(str(value), str(value))
    return number(float(value), column.number_format)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        shown_rows=_shown_rows, count_of=count, number=number, interval=interval
    )
    return environment
