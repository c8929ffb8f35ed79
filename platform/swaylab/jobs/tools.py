"""A tool is a kind of job as pages offer it: a form of options, a button, and earlier runs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from pydantic import BaseModel, ValidationError

from swaylab import uploads
from swaylab.accounts.access import audit
from swaylab.forms import SchemaForm
from swaylab.jobs import running
from swaylab.jobs.models import ACTIVE, ANY_STUDY, Job
from swaylab.studies.models import Study
from swaylab.tags import plain

RUNS_SHOWN = 20
ACTIVE_PER_PERSON = 5


@dataclass(frozen=True)
class Tool:
    task: str
    kind: str
    title: str
    summary: str
    options: type[BaseModel]
    action: str = "Run"
    inputs: str = ""
    """The files of outside data that it can read instead of a study's."""
    reads_data: bool = True


def panel(request: HttpRequest, study: Study | None, tool: Tool) -> HttpResponse:
    """Starts a job on POST. With ?runs, gives only the runs, which poll while one lasts."""
    user: Any = request.user
    jobs = study.jobs.all() if study else Job.objects.filter(study=None, owner=user)
    jobs = jobs.filter(task=tool.task, kind=tool.kind)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = SchemaForm(tool.options, *sent, auto_id=f"{tool.task}-{tool.kind}-%s")
    if form.is_valid():
        _start(request, study, tool, form, jobs)
    runs = list(jobs.select_related("owner").order_by("-pk")[:RUNS_SHOWN])
    context = {
        "study": study,
        "tool": tool,
        "form": form,
        "runs": runs,
        "is_busy": any(job.is_active for job in runs),
    }
    return render(
        request, "jobs/runs.html" if "runs" in request.GET else "jobs/panel.html", context
    )


def _start(
    request: HttpRequest, study: Study | None, tool: Tool, form: SchemaForm, jobs: QuerySet[Job]
) -> None:
    user: Any = request.user
    values, data = form.values(), request.FILES.getlist("data") if tool.inputs else []
    files = {
        name: values[name]
        for name, f in form.fields.items()
        if isinstance(f, forms.FileField) and name in values
    }
    try:
        named = {name: Path(file.name) for name, file in files.items()}
        chosen = tool.options.model_validate(values | named)
    except ValidationError as error:
        return form.blame(error)
    options = chosen.model_dump(mode="json")
    if tool.inputs and not (study or data):
        return form.add_error(None, "Choose the files of your data first.")
    if not (files or data) and jobs.filter(status__in=ACTIVE, options=options).exists():
        return None  # A double click.
    if Job.objects.filter(owner=user, status__in=ACTIVE).count() >= ACTIVE_PER_PERSON:
        return form.add_error(None, f"You have {ACTIVE_PER_PERSON} jobs under way. Wait for one.")
    unusual = [
        f"{name} {plain(value)}" for name, value in chosen.model_dump(exclude_defaults=True).items()
    ]
    if study and not data:
        inputs, source = [str(study.version)], study.slug
    else:  # The job finds out whose data it is, once it has unpacked it.
        inputs, source = [str(file.name) for file in data], ANY_STUDY
    job = Job.objects.create(
        study=study,
        owner=user,
        task=tool.task,
        kind=tool.kind,
        options=options,
        label=", ".join([*inputs, *unusual]),
        source=source if tool.reads_data else "",
    )
    for file in data:
        uploads.store(file, job.uploads / "data")
    job.options = options | {n: str(uploads.store(f, job.uploads / n)) for n, f in files.items()}
    job.save(update_fields=["options"])
    if study:
        audit(study, user, f"Started {job}: {tool.title}")
    return running.start(job)
