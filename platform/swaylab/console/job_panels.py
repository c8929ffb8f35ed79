"""The part of a page that starts jobs of one type, and lists their runs."""

from pathlib import Path
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from pydantic import ValidationError

from swaylab.accounts.access import audit
from swaylab.console.forms import SchemaForm
from swaylab.jobs import starting, uploads
from swaylab.jobs.job_types import JobType
from swaylab.jobs.models import ACTIVE, ANY_STUDY, Job
from swaylab.pages.tags import plain
from swaylab.studies.models import Study

RUNS_SHOWN = 20
ACTIVE_PER_PERSON = 5


def panel(request: HttpRequest, study: Study | None, job_type: JobType) -> HttpResponse:
    """Starts a job on POST. With ?runs, gives only the runs, which poll while one lasts."""
    user: Any = request.user
    jobs = study.jobs.all() if study else Job.objects.filter(study=None, owner=user)
    jobs = jobs.filter(task=job_type.task, kind=job_type.kind)
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = SchemaForm(job_type.options, *sent, auto_id=f"{job_type.task}-{job_type.kind}-%s")
    if form.is_valid():
        _start(request, study, job_type, form, jobs)
    runs = list(jobs.select_related("owner").order_by("-pk")[:RUNS_SHOWN])
    context = {
        "study": study,
        "job_type": job_type,
        "form": form,
        "runs": runs,
        "is_busy": any(job.is_active for job in runs),
    }
    return render(
        request, "jobs/runs.html" if "runs" in request.GET else "jobs/panel.html", context
    )


def _start(
    request: HttpRequest,
    study: Study | None,
    job_type: JobType,
    form: SchemaForm,
    jobs: QuerySet[Job],
) -> None:
    user: Any = request.user
    values, data = form.values(), request.FILES.getlist("data") if job_type.inputs else []
    files = {
        name: values[name]
        for name, f in form.fields.items()
        if isinstance(f, forms.FileField) and name in values
    }
    try:
        named = {name: Path(file.name) for name, file in files.items()}
        chosen = job_type.options.model_validate(values | named)
    except ValidationError as error:
        return form.blame(error)
    options = chosen.model_dump(mode="json")
    if job_type.inputs and not (study or data):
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
        task=job_type.task,
        kind=job_type.kind,
        options=options,
        label=", ".join([*inputs, *unusual]),
        source=source if job_type.reads_data else "",
    )
    for file in data:
        uploads.store(file, job.uploads / "data")
    job.options = options | {n: str(uploads.store(f, job.uploads / n)) for n, f in files.items()}
    job.save(update_fields=["options"])
    if study:
        audit(study, user, f"Started {job}: {job_type.title}")
    return starting.start(job)
