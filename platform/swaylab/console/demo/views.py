from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from swaylab.pages import enrolment
from swaylab.participants.admission import Arrival
from swaylab.participants.models import Participant, Status, new_token
from swaylab.rooms import clock
from swaylab.rooms.database import database
from swaylab.studies.models import Study


@never_cache
def home(request: HttpRequest) -> HttpResponse:
    if settings.CONFIG.demo:
        return render(request, "demo/home.html", {"visit": f"v{new_token()[:6]}"})
    return redirect("studies") if request.user.is_authenticated else render(request, "home.html")


@require_POST
def play(request: HttpRequest, game: str) -> HttpResponse:
    """Put a visitor straight into the lobby of a study whose other seats are simulated."""
    if not settings.CONFIG.demo:
        raise Http404
    study = get_object_or_404(Study, slug=f"try-{game}")

    def admit() -> Participant:
        visitor = enrolment.admit(study.pk, Arrival(cookie=new_token())).participant
        assert visitor
        visitor.status, visitor.waiting_since = Status.WAITING, clock.now()
        visitor.save()
        return visitor

    return redirect(database().write(admit).result())
