"""The steps outside a room: consent, questionnaires and the check. A repeat changes nothing."""

import time
from collections.abc import Sequence

from django.db.models import F

from swaylab.participants import briefing, identities
from swaylab.participants.models import Participant, Status, new_token
from swaylab.participants.places import Places
from swaylab.questionnaires.schema import Answers, Questionnaire
from swaylab.studies import saving
from swaylab.studies.design import Design
from swaylab.studies.models import Phase, Study

CHECK_ATTEMPTS = 2
WHEN = {Status.QUESTIONNAIRE.value: "before", Status.CLOSING.value: "after"}


def enrol(study_id: int, identity: str, recruiter_id: str) -> Participant:
    study, now = saving.lock(study_id), time.time()
    if returning := identities.known_as(identity).filter(study=study).only("token").first():
        return returning
    track, *others = briefing.tracks(study.version)
    return study.participants.create(
        version=study.version,
        phase=study.phase,
        identity=identity,
        recruiter_id=recruiter_id,
        status=_first_status(study.design),
        track=Places(study.version, study.phase).track_for_newcomer(now) if others else track,
        consented_at=now,
    )


def preview(study: Study, condition: str) -> Participant:
    """Someone who goes through one condition with simulated teammates, and is in no data."""
    return study.participants.create(
        version=study.version,
        phase=Phase.PREVIEW,
        identity=f"preview:{new_token()}",
        status=_first_status(study.design),
        track=condition,
        consented_at=time.time(),
    )


def _first_status(design: Design) -> Status:
    return Status.QUESTIONNAIRE if asks(design, "before") else Status.INSTRUCTIONS


def asks(design: Design, when: str) -> list[Questionnaire]:
    return [q for q in design.questionnaires if q.when == when and q.questions]


def unanswered(participant: Participant) -> list[Questionnaire]:
    done = participant.responses.filter(is_final=True).values_list("questionnaire", flat=True)
    asked = asks(participant.design, WHEN.get(participant.status, ""))
    return [questionnaire for questionnaire in asked if questionnaire.name not in done]


def record_response(participant_id: int, name: str, attempt: int, answers: Answers) -> None:
    """Record try number `attempt` at the questionnaire that is due, unless it is on record."""
    participant = Participant.objects.select_for_update().get(pk=participant_id)
    if not (left := unanswered(participant)):
        return
    due, *later = left
    earlier = participant.responses.filter(questionnaire=name).first()
    if due.name != name or attempt != (earlier.attempts if earlier else 0) + 1:
        return
    failed = due.failed(answers, "comprehension")
    is_final = not failed or attempt >= CHECK_ATTEMPTS
    participant.responses.update_or_create(
        questionnaire=name,
        defaults={"answers": list(answers.items()), "attempts": attempt, "is_final": is_final},
    )
    if not is_final:
        return
    lapses = F("failed_attention_checks") + len(due.failed(answers, "attention"))
    changes: dict[str, object] = {"failed_attention_checks": lapses}
    if failed:
        changes |= {"status": Status.SCREENED_OUT, "ended_at": time.time()}
    elif not later and due.when == "before":
        changes |= {"status": Status.INSTRUCTIONS}
    elif not later:
        changes |= {"status": Status.FINISHED, "ended_at": time.time()}
    Participant.objects.filter(pk=participant_id).update(**changes)


def record_check(participant_id: int, attempt: int, wrong: Sequence[int], team_code: str) -> None:
    """Record try number `attempt` at the game's check, unless it is on record already."""
    changes: dict[str, object] = {
        "check_attempts": attempt,
        "wrong_checks": list(wrong),
        "team_code": team_code,
    }
    if not wrong:
        changes |= {"status": Status.WAITING, "waiting_since": time.time()}
    elif attempt >= CHECK_ATTEMPTS:
        changes |= {"status": Status.SCREENED_OUT, "ended_at": time.time()}
    Participant.objects.filter(
        pk=participant_id, status=Status.INSTRUCTIONS, check_attempts=attempt - 1
    ).update(**changes)
