"""The steps outside a room: consent, questionnaires and the check. A repeat changes nothing."""

from collections.abc import Sequence

from django.db.models import F

from swaylab.lobby import stored
from swaylab.participants import admission, identities
from swaylab.participants.admission import Arrival, Standing, Verdict
from swaylab.participants.models import Flag, Participant, Status, new_token, status_at
from swaylab.rooms import clock
from swaylab.studies import flow, saving
from swaylab.studies.models import Phase, Study
from swaylab.studies.questionnaires.schema import Answers

CHECK_ATTEMPTS = 2
HURRIED_SECONDS = 5
"""From consent to the lobby, with the rules and the check between them."""
NOT_YET = 0.0
"""When a preview consented, until it has been through its consent page."""
ORDER = (Status.QUESTIONNAIRE, Status.INSTRUCTIONS, Status.WAITING, Status.CLOSING, Status.FINISHED)
"""The statuses that steps begin with."""


def admit(study_id: int, arrival: Arrival) -> Verdict:
    """Act on an arrival's consent, or on their wish to go on in this browser."""
    study = saving.lock(study_id)
    verdict = admission.judge(study, arrival)
    if verdict.standing in admission.NEWCOMERS:
        if arrival.read_digest not in ("", study.version.digest):
            return verdict  # They have not read what they would be agreeing to.
        is_repeat = verdict.standing == Standing.NEW_IN_USED_BROWSER
        return Verdict(Standing.RETURNING, _enrol(study, arrival, is_repeat))
    if verdict.standing == Standing.RELEASED and verdict.participant:
        person = Participant.objects.filter(pk=verdict.participant.pk)
        person.update(browser=arrival.browser, released_until=None)
        return Verdict(Standing.RETURNING, verdict.participant)
    return verdict


def _enrol(study: Study, arrival: Arrival, is_repeat: bool) -> Participant:
    now, recruitment = clock.now(), study.design.recruitment
    signs = {
        Flag.NO_COOKIE: not arrival.brought_cookie,
        Flag.ODD_ID: not recruitment.is_usual_id(arrival.recruiter_id),
        Flag.SAME_BROWSER: is_repeat,
    }
    # A lab hands out its links itself. Elsewhere, anyone can make up another id.
    is_held = is_repeat and recruitment.service != "lab"
    has_codes = study.design.team_codes
    group = "" if has_codes else stored.group_for_newcomer(study.version, study.phase, now)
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
        status=status_at(flow.next_step(study.design, ())),
        instruction_group=group,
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
        status=status_at(flow.next_step(study.design, ())),
        instruction_group=condition,
        consented_at=NOT_YET,
    )


def consent_to_preview(participant_id: int) -> None:
    Participant.objects.filter(pk=participant_id).update(consented_at=clock.now())


def due_step(participant: Participant) -> flow.Step | None:
    """For someone who is in a questionnaire or the instructions."""
    design, reached = participant.design, ORDER.index(Status(participant.status))
    done = {step.key for step in flow.steps(design) if ORDER.index(status_at(step)) < reached}
    if participant.team_code:
        done.add(flow.TEAM.key)
    if participant.status != Status.INSTRUCTIONS:
        sent = participant.responses.filter(is_final=True).values_list("questionnaire", flat=True)
        done.update(("questionnaire", name) for name in sent)
    return flow.next_step(design, done)


def move_on(participant_id: int) -> None:
    """Give someone the status of their due step, as after a questionnaire."""
    participant = Participant.objects.select_for_update().get(pk=participant_id)
    if participant.status in (Status.QUESTIONNAIRE, Status.CLOSING):
        participant.status = status_at(due_step(participant))
        if participant.status == Status.FINISHED:
            participant.ended_at = clock.now()
        participant.save(update_fields=["status", "ended_at"])


def set_team_code(participant: Participant, code: str) -> None:
    """If their new team was told other rules than they were, they read those first."""
    saving.lock(participant.study_id)
    person = Participant.objects.get(pk=participant.pk)
    if person.status not in (Status.INSTRUCTIONS, Status.WAITING) or person.team_code == code:
        return
    person.team_code = code
    if person.phase != Phase.PREVIEW:
        group = stored.group_for_team(person, code, clock.now())
        if person.instruction_group not in ("", group):
            person.status = Status.INSTRUCTIONS
            person.waiting_since = None
            person.check_attempts = 0
            person.wrong_checks = []
        person.instruction_group = group
    person.save()


def record_response(participant_id: int, name: str, attempt: int, answers: Answers) -> None:
    """Record try number `attempt` at the questionnaire that is due, unless it is on record."""
    participant = Participant.objects.select_for_update().get(pk=participant_id)
    if participant.status not in (Status.QUESTIONNAIRE, Status.CLOSING):
        return
    step = due_step(participant)
    due = step.questionnaire if step else None
    earlier = participant.responses.filter(questionnaire=name).first()
    if not due or due.name != name or attempt != (earlier.attempts if earlier else 0) + 1:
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
        changes |= {"status": Status.SCREENED_OUT, "ended_at": clock.now()}
    Participant.objects.filter(pk=participant_id).update(**changes)
    move_on(participant_id)


def record_check(participant: Participant, attempt: int, wrong: Sequence[int]) -> None:
    """Record try number `attempt` at the game's check, unless it is on record already."""
    now = clock.now()
    changes: dict[str, object] = {"check_attempts": attempt, "wrong_checks": list(wrong)}
    if not wrong:
        changes |= {"status": Status.WAITING, "waiting_since": now}
        if now - participant.consented_at < HURRIED_SECONDS:
            changes["flags"] = participant.flags_with(Flag.HURRIED)
    elif attempt >= CHECK_ATTEMPTS:
        changes |= {"status": Status.SCREENED_OUT, "ended_at": now}
    Participant.objects.filter(
        pk=participant.pk,
        instruction_group=participant.instruction_group,
        status=Status.INSTRUCTIONS,
        check_attempts=attempt - 1,
    ).update(**changes)
