"""A participant's pages. Their own link always shows the step that they have reached."""

import re
from functools import partial

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from swaylab.participants import enrolment
from swaylab.participants.forms import CheckForm
from swaylab.participants.models import Participant, Status, new_token
from swaylab.rooms.database import database
from swaylab.studies.models import Study

BROWSER_COOKIE = "swaylab_browser"
COOKIE_SECONDS = 90 * 24 * 3600
# A recruiter's placeholder that was never filled in would make everyone the same person.
VALID_ID = re.compile(r"[\w.@+:=-]{1,200}")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, slug: str) -> HttpResponse:
    """The study link. Only consent stores anything, so link previews take no place."""
    study = get_object_or_404(Study, slug=slug)
    given = request.GET.get(study.design.id_parameter, "").strip()
    if given and not VALID_ID.fullmatch(given):
        text = _("The id in your link is not valid. Open the link again from your invitation.")
        return _notice(request, _("This link is not complete"), text, status=400)
    browser = request.COOKIES.get(BROWSER_COOKIE, "")
    browser = browser if VALID_ID.fullmatch(browser) else new_token()
    response = _consent(request, study, f"id:{given}" if given else f"browser:{browser}")
    response.set_cookie(
        BROWSER_COOKIE,
        browser,
        max_age=COOKIE_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _consent(request: HttpRequest, study: Study, identity: str) -> HttpResponse:
    if returning := study.participants.filter(identity=identity).first():
        return redirect(returning)
    if not study.is_open:
        return _notice(request, _("This study is closed"), _("It takes no more participants."))
    if request.POST.get("consent") == "yes":
        return redirect(database().write(partial(enrolment.enrol, study, identity)).result())
    if request.POST.get("consent") == "no":
        text = _("Nothing about you was recorded. You can close this page.")
        return _notice(request, _("You are not taking part"), text)
    design = study.design
    context = {"design": design, "longest": design.rules.longest(design.game_settings)}
    return render(request, "participants/consent.html", context)


def _notice(request: HttpRequest, heading: str, text: str, status: int = 200) -> HttpResponse:
    return render(request, "notice.html", {"heading": heading, "text": text}, status=status)


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, token: str) -> HttpResponse:
    participant = get_object_or_404(Participant.objects.select_related("study"), token=token)
    if participant.status == Status.INSTRUCTIONS:
        return _instructions(request, participant)
    if request.method == "POST":  # From a page that they have since left.
        return redirect(participant)
    design = participant.study.design
    context = {"participant": participant, "design": design}
    if participant.status == Status.WAITING:
        return render(request, "participants/lobby.html", context)
    if participant.status == Status.PLAYING:
        return render(request, f"{design.game}/room.html", context)
    payments = list(participant.payments.order_by("pk"))
    ending = {
        "payments": payments,
        "total": sum(payment.cents for payment in payments),
        "code": participant.study.codes[participant.status],
    }
    return render(request, "participants/ending.html", context | ending)


def _instructions(request: HttpRequest, participant: Participant) -> HttpResponse:
    design = participant.study.design
    form = CheckForm(design, request.POST or None)
    if form.is_valid():
        attempt, wrong = form.cleaned_data["attempt"], form.wrong()
        database().write(partial(enrolment.record_check, participant, attempt, wrong)).result()
        return redirect(participant)
    context = {
        "participant": participant,
        "design": design,
        "settings": design.game_settings,
        "form": form,
        "attempts": enrolment.CHECK_ATTEMPTS,
    }
    return render(request, "participants/instructions.html", context)
