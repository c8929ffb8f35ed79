"""What a load balancer and a monitor ask of one server."""

import time
from collections.abc import Iterator
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.db.models import Count, F, Sum
from django.http import Http404, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from swaylab.jobs import models as jobs
from swaylab.participants import models as participants
from swaylab.rooms import clock
from swaylab.rooms import models as rooms
from swaylab.rooms.runtime import Runtime

UNHEALTHY_AFTER_SECONDS = 5
BY_STATUS: dict[str, tuple[Any, Any]] = {
    "rooms": (rooms.Room, rooms.Status),
    "participants": (participants.Participant, participants.Status),
    "jobs": (jobs.Job, jobs.Status),
}


@never_cache
@require_safe
async def health(request: Any) -> HttpResponse:
    """A recent heartbeat shows that the event loop runs and that the database takes writes."""
    runtime: Runtime = request.scope["runtime"]
    is_healthy = clock.now() - runtime.heartbeats.time < UNHEALTHY_AFTER_SECONDS
    return JsonResponse({"healthy": is_healthy}, status=200 if is_healthy else 503)


@never_cache
@require_safe
async def metrics(request: Any) -> HttpResponse:
    """In Prometheus's text format. Without the token there is no such page."""
    token = settings.CONFIG.metrics_token
    given = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(given, f"Bearer {token}"):
        raise Http404
    stored = await sync_to_async(lambda: list(_stored()))()
    lines = [*_of_this_server(request.scope["runtime"]), *stored]
    return HttpResponse("".join(lines), "text/plain; version=0.0.4; charset=utf-8")


def _of_this_server(runtime: Runtime) -> Iterator[str]:
    watched = sum(bool(room.audience.sockets) for room in runtime.rooms.values())
    yield _metric("sockets", {"": len(runtime.sockets)})
    yield _metric("rooms_in_memory", {"": len(runtime.rooms)})
    yield _metric("rooms_with_sockets", {"": watched})
    yield _metric("heartbeat_age_seconds", {"": clock.now() - runtime.heartbeats.time})
    yield _metric("cpu_seconds_total", {"": time.process_time()})
    if runtime.notifications:
        yield _metric("redis_connected", {"": int(runtime.notifications.is_connected)})


def _stored() -> Iterator[str]:
    for name, (model, statuses) in BY_STATUS.items():
        counts = dict(model.objects.values_list("status").annotate(Count("pk")))
        yield _metric(name, {f'{{status="{s}"}}': counts.get(s, 0) for s in statuses.values})
    lost = rooms.Outage.objects.aggregate(seconds=Sum(F("end") - F("start")))["seconds"]
    yield _metric("outage_seconds_total", {"": lost or 0})


def _metric(name: str, by_labels: dict[str, float]) -> str:
    kind = "counter" if name.endswith("_total") else "gauge"
    samples = (f"swaylab_{name}{labels} {round(n, 3)}\n" for labels, n in by_labels.items())
    return f"# TYPE swaylab_{name} {kind}\n{''.join(samples)}"
