"""Uploading a study's material, such as its questions, with a preview."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from swaylab import uploads
from swaylab.accounts.access import study_view
from swaylab.accounts.models import Role
from swaylab.console.design import save_design
from swaylab.errors import UserError
from swaylab.studies.files import read_material
from swaylab.studies.models import Study

ROWS_PREVIEWED = 100


@study_view(Role.EXPERIMENTER)
def material(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    """An upload is only shown at first. It waits in the session until it is confirmed."""
    design, key = study.design, f"upload {study.pk} {name}"
    if (kind := design.rules.materials.get(name)) is None:
        raise Http404
    rows, is_upload = study.version.material.whole[name], False
    if "confirm" in request.POST and key in request.session:
        save_design(
            request, study, design.as_data(), f"Replaced the {name}", {name: request.session[key]}
        )
        del request.session[key]
        return redirect("design", study.slug)
    if request.method == "POST":
        with uploads.on_disk(request.FILES.get("file")) as path:
            try:
                rows = read_material(design.rules, name, path)[name]
                design.select({**study.version.material.whole, name: rows})
            except UserError as error:
                raise UserError(f"Nothing was imported.\n{error}") from None
        request.session[key], is_upload = rows, True
    context = {
        "study": study,
        "name": name,
        "help": kind.help,
        "count": len(rows),
        "rows": [kind.display(row) for row in rows[:ROWS_PREVIEWED]],
        "is_upload": is_upload,
    }
    return render(request, "console/material.html", context)
