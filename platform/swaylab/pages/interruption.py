"""What a participant is told while the installed game can't read their study or show its rules."""

import json

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation

from swaylab.participants.models import Participant, Status
from swaylab.privacy import register
from swaylab.studies.models import Version


def interrupted(
    request: HttpRequest, version: Version, participant: Participant | None = None
) -> HttpResponse:
    """A withdrawal goes into the register, and is carried out once the game is mended."""
    if participant and request.POST.get("withdraw") == "yes":
        register.add(participant)
    design = json.loads(version.design_json)
    context = {
        "contact": design["contact"],
        "has_begun": participant is not None,
        "has_withdrawn": participant
        and (participant.status == Status.WITHDREW or register.holds(participant)),
    }
    with translation.override(design["language"]):
        return render(request, "participants/interrupted.html", context, status=503)
