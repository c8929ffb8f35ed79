"""Commands that need no database and no set-up."""

from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from swaylab import plugins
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


def analyze(kind: str, source: Path, seed: int, out: Path | None) -> None:
    with Console(stderr=True).status("Starting") as status:
        run = plugins.load("analyses", kind)
        report = run(source, out or Path(f"{kind}-report"), seed=seed, progress=status.update)
    print(f"Wrote {report}")
