"""Commands on the stored studies. Models are imported once Django is set up."""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.urls import reverse

from swaylab.commands.bootstrap import prepare
from swaylab.studies.design import read_study, study_file


def address(port: int = 8000) -> str:
    return settings.CONFIG.origin or f"http://127.0.0.1:{port}"


def signin(user: str, port: int) -> None:
    prepare()
    from swaylab.accounts.links import sign_in_path

    print(address(port) + sign_in_path(user))


def loadstudy(file: Path) -> None:
    design, material = read_study(file)
    prepare()
    from swaylab.studies.saving import save_study

    study = save_study(design, material)
    print(f"Loaded “{study}”. Its link is {address()}{reverse('join', args=[study.slug])}")


def dumpstudy(slug: str) -> None:
    prepare()
    from swaylab.studies.saving import find_study

    study = find_study(slug)
    sys.stdout.buffer.write(study_file(study.design, study.material.whole).encode())


def export(slug: str, out: Path | None) -> None:
    prepare()
    from swaylab.exports.stored import export_study
    from swaylab.studies.saving import find_study

    out = out or Path(f"{slug}-export")
    rows = export_study(find_study(slug), out)
    print(f"Exported {rows['participants']} participants in {rows['rooms']} rooms: {out}")


def runjob(job: int) -> None:
    django.setup()
    from swaylab.jobs.running import run

    run(job)
