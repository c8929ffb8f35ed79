"""Telling people apart, so that each takes part once.

An identity is `id:…` from the study link, or else `browser:…` from a cookie. Erasure replaces it
with a keyed hash, which still recognises the person if they come back but names nobody.
"""

import re

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from swaylab.participants.models import Participant

# A recruiter's placeholder that was never filled in would make everyone the same person, and an id
# that began with a sign would run as a formula in a payment file.
VALID_ID = re.compile(r"\w[\w.@+:=-]{0,199}")
SEALED = "sealed:"


def from_link(recruiter_id: str) -> str:
    return f"id:{recruiter_id.lower()}"


def sealed(identity: str) -> str:
    if identity.startswith(SEALED):
        return identity
    return SEALED + salted_hmac("swaylab.identity", identity, algorithm="sha256").hexdigest()


def known_as(identity: str) -> QuerySet[Participant]:
    return Participant.objects.filter(identity__in=[identity, sealed(identity)])
