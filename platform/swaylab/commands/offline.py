"""Commands that need no database and no set-up."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from rich.console import Console
from rich.progress import Progress

from swaylab import plugins
from swaylab.analyses import Analysis
from swaylab.errors import UserError, explain
from swaylab.exports import rehearsed
from swaylab.studies.design import default_study, read_study


def rehearse(study: str, participants: int, seed: int, out: Path | None) -> None:
    is_file = study.lower().endswith(".toml") or Path(study).is_file()
    design, material = read_study(Path(study)) if is_file else default_study(study)
    out, console = out or Path(f"{design.slug}-rehearsal"), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Playing rooms", total=participants // design.people_per_room)
        rows = rehearsed.rehearse(
            design, material, participants, seed, out, lambda: progress.advance(bar)
        )
    print(f"Simulated {rows['participants']} participants in {rows['rooms']} rooms: {out}")


def analyze(kind: str, arguments: Sequence[str]) -> None:
    _report("analyze", kind, plugins.load("analyses", kind), arguments)


def simulate(kind: str, arguments: Sequence[str]) -> None:
    _report("simulate", kind, plugins.load("simulations", kind), arguments)


def _report(command: str, kind: str, analysis: Analysis, arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(f"swaylab {command} {kind}", description=analysis.summary)
    if command == "analyze":
        inputs = f"an export, or a folder with {analysis.inputs}"
        parser.add_argument("source", type=Path, metavar="DIR", help=inputs)
    parser.add_argument("--out", type=Path, default=f"{kind}-report", help="(%(default)s)")
    for name, field in analysis.options.model_fields.items():
        default = "" if field.default is None else f" ({field.default})"
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            action=argparse.BooleanOptionalAction if field.annotation is bool else "store",
            default=argparse.SUPPRESS,
            help=f"{field.description}{default}".replace("%", "%%"),
        )
    given = vars(parser.parse_args(arguments))
    folders = [given.pop(name) for name in ("source", "out") if name in given]
    try:
        options = analysis.options.model_validate(given)
    except ValidationError as error:
        raise UserError(explain(error)) from None
    console = Console(stderr=True, markup=False)
    with console.status("Starting") as status:
        # Where no spinner can turn, as in a log, each step gets a line.
        progress = status.update if console.is_terminal else console.print
        print(f"Wrote {analysis.run(*folders, options, progress)}")
