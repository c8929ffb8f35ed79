"""How people are told apart, and the secret in each one's own link.

An identity is `id:…` from the study link, or else `browser:…` from a cookie. Erasure replaces it
with a keyed hash, which still recognises the person if they come back but names nobody.
"""

import re

from django.utils.crypto import constant_time_compare, salted_hmac

from swaylab.participants.models import new_token

# A recruiter's placeholder that was never filled in would make everyone the same person, and an id
# that began with a sign would run as a formula in a payment file.
VALID_ID = re.compile(r"\w[\w.@+:=-]{0,199}")
SEALED = "sealed:"
SIGNED_TOKEN = re.compile(r"(?P<secret>.+_(?P<study>[0-9]{1,9}))_(?P<signature>[0-9a-f]{6})")


def from_link(recruiter_id: str) -> str:
    return f"id:{recruiter_id.lower()}"


def keyed_hash(text: str) -> str:
    return salted_hmac("swaylab.identity", text, algorithm="sha256").hexdigest()


def sealed(identity: str) -> str:
    return identity if identity.startswith(SEALED) else SEALED + keyed_hash(identity)


def spellings(identity: str) -> list[str]:
    """An identity as it is stored before and after an erasure."""
    return [identity, sealed(identity)]


def issue_token(study_id: int) -> str:
    """It names its study, so that it can be answered even if a restore has lost its owner."""
    secret = f"{new_token()}_{study_id}"
    return f"{secret}_{_signature(secret)}"


def issuing_study(token: str) -> int | None:
    parts = SIGNED_TOKEN.fullmatch(token)
    if parts and constant_time_compare(parts["signature"], _signature(parts["secret"])):
        return int(parts["study"])
    return None


def _signature(secret: str) -> str:
    return keyed_hash(f"token:{secret}")[:6]
