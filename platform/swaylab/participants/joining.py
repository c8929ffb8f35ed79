"""The study link. Only consent stores anything, so link previews take no place."""

from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from swaylab.participants import enrolment, identities
from swaylab.participants.models import new_token
from swaylab.participants.places import Places
from swaylab.rooms.database import database
from swaylab.studies.design import Design
from swaylab.studies.models import Phase, Status, Study

BROWSER_COOKIE = "swaylab_browser"
COOKIE_SECONDS = 90 * 24 * 3600


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.select_related("latest"), slug=slug)
    given = request.GET.get(study.design.recruitment.parameter, "").strip()
    browser = request.COOKIES.get(BROWSER_COOKIE, "")
    browser = browser if identities.VALID_ID.fullmatch(browser) else f"b{new_token()}"
    with translation.override(study.design.language):
        if not _is_invited(study, given):
            text = _("The id in your link is not valid. Open the link again from your invitation.")
            return _notice(request, _("This link is not complete"), text, status=400)
        identity = identities.from_link(given) if given else f"browser:{browser}"
        response = _consent(request, study, identity, given)
    response.set_cookie(
        BROWSER_COOKIE,
        browser,
        max_age=COOKIE_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _is_invited(study: Study, given: str) -> bool:
    service = study.design.recruitment.service
    if not identities.VALID_ID.fullmatch(given):
        return service == "open" and not given
    return service != "lab" or study.tickets.filter(code=given.upper()).exists()


def _consent(request: HttpRequest, study: Study, identity: str, given: str) -> HttpResponse:
    design = study.design
    earlier = identities.known_as(identity).filter(
        study__slug__in=[study.slug, *design.recruitment.exclude]
    )
    for participant in (earlier := earlier.only("study", "token").order_by("pk")):
        if participant.study_id == study.pk:
            return redirect(participant)
    if earlier:
        text = _("You took part in a related study, so you cannot take part in this one.")
        return _farewell(
            request, study, "screened_out", given, _("This study is not for you"), text
        )
    if study.status not in (Status.PILOT, Status.LIVE):
        return _notice(request, _("This study is not open"), _("It takes no participants now."))
    if _is_full(study):
        return _notice(request, _("This study is full"), _("It takes no participants now."))
    if request.POST.get("consent") == "yes":
        return redirect(
            database().write(partial(enrolment.enrol, study.pk, identity, given)).result()
        )
    if request.POST.get("consent") == "no":
        text = _("Nothing about you was recorded.")
        return _farewell(request, study, "no_consent", given, _("You are not taking part"), text)
    return render(request, "participants/consent.html", consent_context(design))


def _is_full(study: Study) -> bool:
    cells = study.design.cells
    return (
        bool(cells[0].target)
        and study.phase == Phase.LIVE
        and not Places(study.version, study.phase).draw(cells)
    )


def consent_context(design: Design) -> dict[str, Any]:
    return {
        "design": design,
        "longest": max(design.rules.longest(cell.settings) for cell in design.cells),
        "has_teams": any(design.team_size(cell) > 1 for cell in design.cells),
    }


def _farewell(
    request: HttpRequest, study: Study, ending: Any, given: str, heading: str, text: str
) -> HttpResponse:
    code = study.codes(study.design)[ending]
    way_back = study.design.recruitment.way_back(ending, code, given)
    context = {"heading": heading, "text": text, "code": way_back and code, "way_back": way_back}
    return render(request, "notice.html", context)


def _notice(request: HttpRequest, heading: str, text: str, status: int = 200) -> HttpResponse:
    return render(request, "notice.html", {"heading": heading, "text": text}, status=status)
