"""The list of studies, a study's first page, and making and moving one."""

from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from swaylab import plugins, uploads
from swaylab.accounts.access import audit, staff_view, studies_of, study_view
from swaylab.accounts.models import Role
from swaylab.console import monitor
from swaylab.demo.loading import EXAMPLES
from swaylab.engine.settings import Material
from swaylab.errors import UserError
from swaylab.forms import SchemaForm
from swaylab.studies import saving
from swaylab.studies.design import Design
from swaylab.studies.files import default_study, language_warning, read_study, study_file
from swaylab.studies.models import Phase, Status, Study


def address(request: HttpRequest, path: str) -> str:
    origin: str = settings.CONFIG.origin
    return origin + path if origin else request.build_absolute_uri(path)


def study_link(request: HttpRequest, study: Study) -> str:
    return address(request, reverse("join", args=[study.slug]))


@staff_view
def studies(request: HttpRequest) -> HttpResponse:
    people = Count("participants", filter=~Q(participants__phase=Phase.PREVIEW))
    found = studies_of(request.user).annotate(people=people).order_by("-created_at")
    return render(request, "console/studies.html", {"studies": found})


@study_view(Role.ANALYST)
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    design = study.design
    context = {
        "study": study,
        "link": study_link(request, study) + design.recruitment.query,
        "longest": max(design.rules.longest(cell.settings) for cell in design.cells),
        "language_warning": language_warning(design, study.version.material.whole),
        "versions": study.versions.order_by("-number"),
    }
    return render(request, "console/overview.html", context | monitor.fill(study))


@staff_view
def new(request: HttpRequest) -> HttpResponse:
    games = {name: plugins.game(name).title for name in sorted(plugins.registered("games").names)}
    examples = {path.name: path for path in sorted(EXAMPLES.glob("*.toml"))}
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = SchemaForm(Design, *sent, only=("title", "slug"))
    sources = {
        "A game, with its usual settings": games,
        "An example": {name: read_study(path)[0].title for name, path in examples.items()},
    }
    form.fields["source"] = forms.ChoiceField(label="Start from", choices=sources)
    form.fields["file"] = forms.FileField(label="Or from a study file", required=False)
    if form.is_valid():
        try:
            design, material = _source(form.cleaned_data, examples)
            return redirect("design", _create(request, design, material, form.values()).slug)
        except ValidationError as error:
            form.blame(error)
        except UserError as error:
            form.add_error(None, str(error))
    context = {"heading": "A new study", "form": form, "action": "Create the study"}
    return render(request, "console/form.html", context)


def _source(chosen: dict[str, Any], examples: dict[str, Path]) -> tuple[Design, Material]:
    if chosen["file"]:
        with uploads.on_disk(chosen["file"]) as path:
            return read_study(path, upload=path.name)
    name = chosen["source"]
    return read_study(examples[name]) if name in examples else default_study(name)


@transaction.atomic
def _create(
    request: HttpRequest, design: Design, material: Material, changes: dict[str, Any]
) -> Study:
    user: Any = request.user
    design = Design.model_validate(design.as_data() | changes)
    check_exclusions(request, design.recruitment.exclude)
    study = saving.save_study(design, material, str(user), must_be_new=True)
    study.memberships.create(user=user, role=Role.OWNER)
    audit(study, user, "Created the study")
    return study


def check_exclusions(request: HttpRequest, slugs: Any) -> None:
    """Excluding a study would tell who took part in it."""
    mine = studies_of(request.user).filter(slug__in=slugs).values_list("slug", flat=True)
    if others := set(slugs) - set(mine):
        raise UserError(f"You have no study “{min(others)}” to exclude.")


@require_POST
@study_view(Role.ANALYST)
def clone(request: HttpRequest, study: Study) -> HttpResponse:
    recruitment = study.design.recruitment
    mine = studies_of(request.user).filter(slug__in=recruitment.exclude).order_by("slug")
    changes = {
        "slug": saving.free_slug(study.slug),
        "rehearsal": False,
        "recruitment": recruitment.model_dump() | {"codes": {}, "exclude": [s.slug for s in mine]},
    }
    copy = _create(request, study.design, study.version.material.whole, changes)
    audit(study, request.user, f"Cloned the study as {copy}")
    messages.success(request, f"This is a draft copy of “{study}”, with new completion codes.")
    return redirect(copy)


@study_view(Role.EXPERIMENTER)
def status(request: HttpRequest, study: Study) -> HttpResponse:
    if (wanted := request.POST.get("status")) in Status.values:
        version = saving.set_status(study, Status(wanted)).version
        audit(
            study,
            request.user,
            f"Set the status to {wanted}, under {version} ({version.digest[:12]})",
        )
    return redirect(study)


@study_view(Role.ANALYST)
def download(request: HttpRequest, study: Study) -> HttpResponse:
    audit(study, request.user, "Downloaded the study file")
    text = study_file(study.design, study.version.material.whole)
    return attachment(f"{study.slug}.toml", text, "application/toml")


def attachment(name: str, text: str, kind: str = "text/csv") -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=headers)
