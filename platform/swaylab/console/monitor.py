"""The monitor. It reads rooms' summaries, in the same few queries for any number of them."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from asgiref.sync import async_to_sync
from django.core.handlers.asgi import ASGIRequest
from django.core.paginator import Paginator
from django.db.models import Case, Count, Min, Q, When
from django.http import HttpResponse
from django.shortcuts import render

from swaylab.accounts.access import study_view
from swaylab.accounts.models import Role
from swaylab.engine import room as engine
from swaylab.participants.lobby import SILENT_AFTER
from swaylab.participants.models import AWAY_AFTER, Status
from swaylab.participants.places import HOLDS_A_PLACE
from swaylab.rooms.models import Status as RoomStatus
from swaylab.rooms.runtime import Runtime
from swaylab.rooms.stills import clock
from swaylab.studies.models import Phase, Study

ROOMS_PER_PAGE = 50
IDLE_AFTER_STAGES = 2
LOST = (Status.BROKE_UP, Status.DROPPED, Status.REMOVED, Status.WITHDREW)


def fill(study: Study) -> dict[str, Any]:
    """Counts by status and by condition: of the pilot until the study has gone live."""
    people = study.participants.filter(phase=study.phase).values_list("condition", "status")
    statuses, by_condition = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for condition, status, count, held in people.annotate(
        Count("pk"), held=Count("pk", filter=HOLDS_A_PLACE)
    ):
        statuses[status] += count
        by_condition[condition].update({status: count, "assigned": count, "held": held})
    targets = {cell.name: cell.target for cell in study.design.cells}
    conditions = []
    for name in dict.fromkeys([*targets, *filter(None, by_condition)]):
        counts = by_condition[name]
        lost = sum(counts[status] for status in LOST)
        attrition = round(100 * lost / counts["assigned"]) if counts["assigned"] else None
        conditions.append(
            {
                "name": name,
                "target": targets.get(name),
                "counts": counts,
                "lost": lost,
                "attrition": attrition,
            }
        )
    shown = [(label, statuses[status]) for status, label in Status.choices if statuses[status]]
    return {"statuses": shown, "conditions": conditions}


@study_view(Role.ANALYST)
def monitor(request: ASGIRequest, study: Study) -> HttpResponse:
    now, is_past = time.time(), "finished" in request.GET
    away = study.participants.filter(status=Status.PLAYING, away_since__lt=now - AWAY_AFTER)
    disconnected = defaultdict(list)
    for room_id, seat in away.values_list("room", "seat"):
        disconnected[room_id].append(seat)
    rooms, finished = study.rooms.exclude(phase=Phase.PREVIEW), Q(status=RoomStatus.FINISHED)
    troubled_first = Case(When(pk__in=list(disconnected), then=0), default=1)
    listed = rooms.filter(finished if is_past else ~finished).order_by(troubled_first, "-number")
    page = Paginator(listed, ROOMS_PER_PAGE).get_page(request.GET.get("page"))
    alerts = {}
    if study.design.rules.staff_commands and not is_past:
        alerts = async_to_sync(_alerts)(request.scope["runtime"], [room.pk for room in page])
    context = {
        "study": study,
        "page": page,
        "is_past": is_past,
        "counts": rooms.aggregate(
            finished=Count("pk", filter=finished), running=Count("pk", filter=~finished)
        ),
        "lobby": _lobby(study, now),
        "rooms": [
            {
                "room": room,
                "left": clock(room.deadline - now),
                "alerts": alerts.get(room.pk),
                "disconnected": disconnected[room.pk],
                "idle": [
                    int(s) for s, stages in room.missed.items() if stages >= IDLE_AFTER_STAGES
                ],
            }
            for room in page
        ],
    }
    template = (
        "console/activity.html" if "HX-Request" in request.headers else "console/monitor.html"
    )
    return render(request, template, context | fill(study))


async def _alerts(runtime: Runtime, room_ids: list[int]) -> dict[int, Sequence[str]]:
    """Only games with moderators are looked into, on the event loop where their rooms live."""

    def look(played: engine.Room) -> Sequence[str]:
        return played.game.staff_alerts(played.state)

    return {room_id: await runtime.room(room_id).look(look) for room_id in room_ids}


def _lobby(study: Study, now: float) -> dict[str, Any]:
    waiting = study.participants.filter(status=Status.WAITING).exclude(phase=Phase.PREVIEW)
    here = Count("pk", filter=Q(seen_at__gt=now - SILENT_AFTER))
    facts = waiting.aggregate(people=Count("pk"), here=here, since=Min("waiting_since"))
    return facts | {"longest": clock(now - (facts["since"] or now))}
