"""The steps outside a room: consent, questionnaires and the check. A repeat changes nothing."""

import time
from collections.abc import Sequence

from django.db.models import F

from swaylab.participants import admission, briefing, identities
from swaylab.participants.admission import Arrival, Standing, Verdict
from swaylab.participants.models import Flag, Participant, Status, new_token
from swaylab.participants.places import Places
from swaylab.questionnaires.schema import Answers, Questionnaire
from swaylab.studies import saving
from swaylab.studies.design import Design
from swaylab.studies.models import Phase, Study

CHECK_ATTEMPTS = 2
HURRIED_SECONDS = 5
"""From consent to the lobby, with the rules and the check between them."""
NOT_YET = 0.0
"""When a preview consented, until it has been through its consent page."""
WHEN = {Status.QUESTIONNAIRE.value: "before", Status.CLOSING.value: "after"}


def admit(study_id: int, arrival: Arrival) -> Verdict:
    """Act on an arrival's consent, or on their wish to go on in this browser."""
    study = saving.lock(study_id)
    verdict = admission.judge(study, arrival)
    if verdict.standing in admission.NEWCOMERS:
        is_repeat = verdict.standing == Standing.NEW_IN_USED_BROWSER
        return Verdict(Standing.RETURNING, _enrol(study, arrival, is_repeat))
    if verdict.standing == Standing.RELEASED and verdict.participant:
        person = Participant.objects.filter(pk=verdict.participant.pk)
        person.update(browser=arrival.browser, released_until=None)
        return Verdict(Standing.RETURNING, verdict.participant)
    return verdict


def _enrol(study: Study, arrival: Arrival, is_repeat: bool) -> Participant:
    now, recruitment = time.time(), study.design.recruitment
    signs = {
        Flag.NO_COOKIE: not arrival.brought_cookie,
        Flag.ODD_ID: not recruitment.is_usual_id(arrival.recruiter_id),
        Flag.SAME_BROWSER: is_repeat,
    }
    # A lab hands out its links itself. Elsewhere, anyone can make up another id.
    is_held = is_repeat and recruitment.service != "lab"
    track, *others = briefing.tracks(study.version)
    return study.participants.create(
        version=study.version,
        phase=study.phase,
        token=identities.issue_token(study.pk),
        identity=arrival.identity,
        recruiter_id=arrival.recruiter_id,
        listing=arrival.listing,
        browser=arrival.browser,
        proof=arrival.proof,
        flags=" ".join(flag for flag, holds in signs.items() if holds),
        withheld=Flag.SAME_BROWSER.label if is_held else "",
        status=_first_status(study.design),
        track=Places(study.version, study.phase).track_for_newcomer(now) if others else track,
        consented_at=now,
    )


def flag(participant_id: int, sign: Flag) -> None:
    participant = Participant.objects.select_for_update().get(pk=participant_id)
    participant.flags = participant.flags_with(sign)
    participant.save(update_fields=["flags"])


def preview(study: Study, condition: str) -> Participant:
    """Someone who goes through one condition with simulated teammates, and is in no data."""
    return study.participants.create(
        version=study.version,
        phase=Phase.PREVIEW,
        token=identities.issue_token(study.pk),
        identity=f"preview:{new_token()}",
        status=_first_status(study.design),
        track=condition,
        consented_at=NOT_YET,
    )


def consent_to_preview(participant_id: int) -> None:
    Participant.objects.filter(pk=participant_id).update(consented_at=time.time())


def pass_questionnaires(participant_id: int) -> None:
    """Move on a preview whose last questionnaire has been taken out of the draft."""
    participant = Participant.objects.select_for_update().get(pk=participant_id)
    if participant.status in WHEN and not unanswered(participant):
        is_before = WHEN[participant.status] == "before"
        participant.status = Status.INSTRUCTIONS if is_before else Status.FINISHED
        participant.save(update_fields=["status"])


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


def record_check(
    participant: Participant, attempt: int, wrong: Sequence[int], team_code: str
) -> None:
    """Record try number `attempt` at the game's check, unless it is on record already."""
    now = time.time()
    changes: dict[str, object] = {
        "check_attempts": attempt,
        "wrong_checks": list(wrong),
        "team_code": team_code,
    }
    if not wrong:
        changes |= {"status": Status.WAITING, "waiting_since": now}
        if now - participant.consented_at < HURRIED_SECONDS:
            changes["flags"] = participant.flags_with(Flag.HURRIED)
    elif attempt >= CHECK_ATTEMPTS:
        changes |= {"status": Status.SCREENED_OUT, "ended_at": now}
    Participant.objects.filter(
        pk=participant.pk, status=Status.INSTRUCTIONS, check_attempts=attempt - 1
    ).update(**changes)
