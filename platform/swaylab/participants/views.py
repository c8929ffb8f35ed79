"""A participant's own link, which always shows the step that they have reached."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from swaylab.participants import enrolment
from swaylab.participants.forms import CheckForm
from swaylab.participants.models import Participant, Status, find_participant
from swaylab.questionnaires.forms import QuestionnaireForm
from swaylab.rooms.database import database
from swaylab.rooms.rendering import room_templates
from swaylab.studies.design import Design


def participant_view(
    view: Callable[[Any, Participant], HttpResponse],
) -> Callable[..., HttpResponse]:
    """Hand a page the participant that its URL names, and show it in their study's language."""

    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def with_participant(request: HttpRequest, token: str) -> HttpResponse:
        if not (participant := find_participant(token)):
            raise Http404
        with translation.override(participant.design.language):
            return view(request, participant)

    return with_participant


@participant_view
def page(request: HttpRequest, participant: Participant) -> HttpResponse:
    design = participant.design
    context = {"participant": participant, "design": design}
    if participant.status in enrolment.WHEN:
        return _questionnaire(request, participant, context)
    if participant.status == Status.INSTRUCTIONS:
        return _instructions(request, participant, context)
    if request.method == "POST":  # From a page that they have since left.
        return redirect(participant)
    if participant.status == Status.WAITING:
        is_alone = design.team_size(design.cell(participant.track)) == 1
        return render(request, "participants/lobby.html", context | {"is_alone": is_alone})
    if participant.status == Status.PLAYING:
        return render(request, room_templates(design.game), context | {"seat": participant.seat})
    return render(request, "participants/ending.html", context | _ending(participant))


def _questionnaire(
    request: HttpRequest, participant: Participant, context: dict[str, Any]
) -> HttpResponse:
    if not (due := next(iter(enrolment.unanswered(participant)), None)):
        return redirect(participant)  # Another tab has just sent the last one.
    earlier = participant.responses.filter(questionnaire=due.name).first()
    answers, attempt = (
        dict(earlier.answers if earlier else ()),
        earlier.attempts + 1 if earlier else 1,
    )
    sent = f"{due.name} {attempt}"
    if request.method == "POST" and request.POST.get("Sent") != sent:
        return redirect(participant)
    form = QuestionnaireForm(due, str(participant.pk), request.POST or None, initial=answers)
    if form.is_valid():
        record = partial(
            enrolment.record_response, participant.pk, due.name, attempt, form.answers()
        )
        database().write(record).result()
        return redirect(participant)
    wrong = due.failed(answers, "comprehension") if earlier else []
    context |= {"questionnaire": due, "form": form, "sent": sent, "wrong": wrong}
    return render(request, "participants/questionnaire.html", context)


def _instructions(
    request: HttpRequest, participant: Participant, context: dict[str, Any]
) -> HttpResponse:
    settings = participant.design.cell(participant.track).settings
    form = CheckForm(participant.design, settings, request.POST or None)
    if form.is_valid():
        attempt = form.cleaned_data["attempt"]
        record = partial(enrolment.record_check, participant.pk, attempt, form.wrong(), form.code())
        database().write(record).result()
        return redirect(participant)
    if participant.wrong_checks:
        form.start_from(participant.wrong_checks, participant.team_code)
    context |= {"settings": settings, "form": form, "attempts": enrolment.CHECK_ATTEMPTS}
    return render(request, "participants/instructions.html", context)


def _ending(participant: Participant) -> dict[str, Any]:
    design, payments = participant.design, list(participant.payments.order_by("pk"))
    # Withdrawing afterwards must not take away the code that gets a finished game paid.
    ending: Any = "finished" if any(p.kind == "base" for p in payments) else participant.status
    code = participant.study.codes(design)[ending]
    recruiter_id = participant.recruiter_id or next((p.payee for p in payments), "")
    return {
        "status": participant.status,
        "payments": [payment for payment in payments if payment.cents],
        "total": sum(payment.cents for payment in payments),
        "code": code,
        "way_back": design.recruitment.way_back(ending, code, recruiter_id),
        "has_played": participant.room is not None,
        "simulated_seats": participant.room and participant.room.simulated_seats,
        "disclosures": disclosures(design, participant.condition),
    }


def disclosures(design: Design, condition: str) -> list[str]:
    if not condition or not design.disclose:
        return []
    return list(design.rules.disclosures(design.cell(condition).settings))
