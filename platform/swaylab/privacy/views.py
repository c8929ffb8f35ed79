"""The two ways out that a participant has: leaving the lobby, and withdrawing."""

import time
from functools import partial

from asgiref.sync import async_to_sync
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from swaylab.participants import lobby
from swaylab.participants.models import Participant, Status
from swaylab.participants.views import participant_view
from swaylab.payments import ledger
from swaylab.privacy import erasure
from swaylab.rooms.database import database
from swaylab.studies import saving


@participant_view
def withdraw(request: ASGIRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        database().write(partial(erasure.request, participant)).result()
        async_to_sync(erasure.carry_out)(request.scope["runtime"])
    if request.method == "POST" or participant.status == Status.WITHDREW:
        return redirect(participant)
    context = {"participant": participant, "design": participant.design}
    return render(request, "participants/withdraw.html", context)


@participant_view
def stop_waiting(request: HttpRequest, participant: Participant) -> HttpResponse:
    def release() -> None:
        study, now = saving.lock(participant.study_id), time.time()
        since = now - participant.design.dropouts.lobby_seconds
        late = study.participants.filter(status=Status.WAITING, waiting_since__lte=since)
        lobby.release(list(late.filter(pk=participant.pk)), now, ledger.pay_waiting)

    if request.method == "POST":
        database().write(release).result()
    return redirect(participant)
