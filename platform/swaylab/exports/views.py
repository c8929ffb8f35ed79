from django.http import HttpRequest, HttpResponse, HttpResponseBase

from swaylab.accounts.access import study_view
from swaylab.jobs.views import job_panel, job_result
from swaylab.studies.models import Study


@study_view
def panel(request: HttpRequest, study: Study) -> HttpResponse:
    return job_panel(request, study, "export", "", "exports/panel.html")


@study_view
def download(request: HttpRequest, study: Study, job_id: int) -> HttpResponseBase:
    return job_result(study, "export", job_id, as_attachment=True)
