import tempfile
from pathlib import Path

from asgiref.sync import async_to_sync
from django.apps import apps
from django.conf import settings
from django.contrib import messages
from django.core.handlers.asgi import ASGIRequest
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from swaylab.accounts.access import staff_view, study_view
from swaylab.errors import UserError
from swaylab.participants.models import Status
from swaylab.studies.design import read_material
from swaylab.studies.models import Study
from swaylab.studies.saving import replace_material

ROOMS_SHOWN = 12


@staff_view
def studies(request: HttpRequest) -> HttpResponse:
    found = Study.objects.annotate(people=Count("participants")).order_by("-created_at")
    return render(request, "console/studies.html", {"studies": found})


@study_view
def study(request: HttpRequest, study: Study) -> HttpResponse:
    design, path = study.design, reverse("join", args=[study.slug])
    fields = design.rules.settings.model_fields
    material = study.material.whole
    context = {
        "design": design,
        "link": settings.CONFIG.origin + path
        if settings.CONFIG.origin
        else request.build_absolute_uri(path),
        "longest": design.rules.longest(design.game_settings),
        "settings": [
            (name, design.settings.get(name), field.description) for name, field in fields.items()
        ],
        "materials": [
            (name, len(material[name]), kind.help) for name, kind in design.rules.materials.items()
        ],
        "panels": [
            app.study_panel for app in apps.get_app_configs() if hasattr(app, "study_panel")
        ],
    }
    return render(request, "console/study.html", context | _activity(study))


@study_view
def activity(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "console/activity.html", _activity(study))


def _activity(study: Study) -> dict[str, object]:
    counts = dict(study.participants.values_list("status").annotate(Count("pk")))
    return {
        "study": study,
        "counts": [(label, counts.get(status, 0)) for status, label in Status.choices],
        "rooms": study.rooms.order_by("-number")[:ROOMS_SHOWN],
    }


@require_POST
@study_view
def set_open(request: HttpRequest, study: Study) -> HttpResponse:
    study.is_open = request.POST.get("open") == "yes"
    study.save(update_fields=["is_open"])
    return redirect(study)


@require_POST
@study_view
def advance(request: ASGIRequest, study: Study, number: int, step: int) -> HttpResponse:
    room_id = get_object_or_404(study.rooms, number=number).pk

    async def skip() -> None:
        await request.scope["runtime"].room(room_id).skip(step)

    async_to_sync(skip)()  # Runs on the server's event loop, where rooms live.
    return redirect(study)


@require_POST
@study_view
def upload(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    game = study.design.rules
    if name not in game.materials:
        raise Http404
    try:
        if not (file := request.FILES.get("file")):
            raise UserError("Choose a file first.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload").with_suffix(Path(file.name or "").suffix)
            with path.open("wb") as copy:
                copy.writelines(file.chunks())
            material = read_material(game, name, path, file.name)
        saved = replace_material(study, material)
    except UserError as error:
        messages.error(request, f"Nothing was imported.\n{error}")
        return redirect(study)
    place = "this study" if saved == study else f"this copy, because “{study}” has participants"
    messages.success(request, f"Loaded {len(material[name])} {name} into {place}.")
    return redirect(saved)
