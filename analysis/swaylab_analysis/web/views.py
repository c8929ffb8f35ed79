from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase

from swaylab.accounts.access import study_view
from swaylab.jobs.views import job_panel, job_result
from swaylab.studies.models import Study
from swaylab_analysis.web.tasks import ARCHIVE

# A report is one file with its styles inline. It gets no script, no request and no cookie.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@study_view
def panel(request: HttpRequest, study: Study, kind: str) -> HttpResponse:
    if kind not in study.design.rules.analyses:
        raise Http404
    return job_panel(request, study, "analysis", kind, "analysis/panel.html")


@study_view
def report(request: HttpRequest, study: Study, job_id: int) -> HttpResponseBase:
    response = job_result(study, "analysis", job_id, as_attachment=False)
    response["Content-Security-Policy"] = REPORT_POLICY
    return response


@study_view
def tables(request: HttpRequest, study: Study, job_id: int) -> HttpResponseBase:
    return job_result(study, "analysis", job_id, as_attachment=True, name=f"{ARCHIVE}.zip")
