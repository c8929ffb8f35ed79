"""What every job has on a study's page: a panel that starts and follows it, and a result."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from swaylab.jobs import running
from swaylab.jobs.models import Status
from swaylab.studies.models import Study


def job_panel(
    request: HttpRequest, study: Study, task: str, argument: str, template: str
) -> HttpResponse:
    running.fail_abandoned(study)
    if request.method == "POST":
        running.start(study, task, argument)
    job = study.jobs.filter(task=task, argument=argument).order_by("pk").last()
    return render(request, template, {"study": study, "job": job, "argument": argument})


def job_result(
    study: Study, task: str, job_id: int, *, as_attachment: bool, name: str = ""
) -> StreamingHttpResponse:
    """Send the job's result, or the file called `name` beside it."""
    job = get_object_or_404(study.jobs, pk=job_id, task=task, status=Status.DONE)
    path = job.folder / (name or job.result)
    if not path.is_file():
        raise Http404
    headers = {
        "Content-Type": mimetypes.guess_type(path)[0] or "application/octet-stream",
        "Content-Length": str(path.stat().st_size),
        "Content-Disposition": content_disposition_header(as_attachment, path.name) or "",
    }
    return StreamingHttpResponse(_chunks(path), headers=headers)


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    """Under ASGI, Django's FileResponse would read the whole file into memory."""
    with path.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, 2**18):
            yield chunk
