import time

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from swaylab.accounts.access import is_staff
from swaylab.participants.models import Status, new_token
from swaylab.studies.models import Study


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if settings.CONFIG.demo:
        return render(request, "demo/home.html", {"visit": new_token()[:6]})
    return redirect("studies") if is_staff(request.user) else render(request, "home.html")


@require_POST
def play(request: HttpRequest) -> HttpResponse:
    """Put a visitor straight into the lobby of a study whose other seats are simulated."""
    if not settings.CONFIG.demo:
        raise Http404
    study, now = get_object_or_404(Study, slug="try-trivia"), time.time()
    visitor = study.participants.create(
        identity=f"visitor:{new_token()}",
        status=Status.WAITING,
        consented_at=now,
        waiting_since=now,
    )
    return redirect(visitor)
