"""The two ways out that a participant has: leaving the lobby, and withdrawing."""

import time

from asgiref.sync import async_to_sync
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from swaylab.participants import lobby
from swaylab.participants.attendance import take_seat
from swaylab.participants.models import Participant, Status
from swaylab.participants.views import participant_view
from swaylab.payments import ledger
from swaylab.privacy import erasure
from swaylab.rooms.database import database
from swaylab.rooms.runtime import Runtime
from swaylab.studies import saving


@participant_view
def withdraw(request: ASGIRequest, participant: Participant) -> HttpResponse:
    if participant.status == Status.WITHDREW:
        return redirect(participant)
    runtime = request.scope["runtime"]
    cents, shown = _pay_on_withdrawal(runtime, participant), request.POST.get("cents", "")
    has_fallen = shown.isdecimal() and len(shown) < 10 and cents < int(shown)
    if request.method == "POST" and not has_fallen:
        erasure.erase(runtime, participant)
        return redirect(participant)
    context = {
        "participant": participant,
        "design": participant.design,
        "cents": cents,
        "has_fallen": has_fallen,
    }
    return render(request, "participants/withdraw.html", context)


def _pay_on_withdrawal(runtime: Runtime, participant: Participant) -> int:
    if participant.status == Status.PLAYING:
        return async_to_sync(_pay_on_leaving_room)(runtime, participant)
    if participant.ending is None:
        return ledger.earned_unseated(participant, "withdrew", time.time()).total
    return sum(entry.cents for entry in participant.payments.all())


async def _pay_on_leaving_room(runtime: Runtime, participant: Participant) -> int:
    room, seat = await take_seat(runtime, participant)
    return await room.look(lambda played: played.game.earned(played.state, seat, "withdrew").total)


@participant_view
def stop_waiting(request: HttpRequest, participant: Participant) -> HttpResponse:
    def release() -> None:
        study, now = saving.lock(participant.study_id), time.time()
        since = now - participant.design.dropouts.lobby_seconds
        late = study.participants.filter(status=Status.WAITING, waiting_since__lte=since)
        lobby.release(list(late.filter(pk=participant.pk)), now, ledger.pay_unseated)

    if request.method == "POST":
        database().write(release).result()
    return redirect(participant)
