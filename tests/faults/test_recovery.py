"""The short version of benchmarks/faults.py."""

import json
from copy import deepcopy

import pytest

from tests.faults import audit
from tests.faults.faults import FAULTS
from tests.faults.trial import trial


async def test_nothing_is_lost_or_doubled_by_any_fault(tmp_path):
    async with trial(tmp_path, seed=1, teams=4, pause=0.2) as running:
        for fault in FAULTS:
            await running.strike(fault, seconds=running.rng.uniform(1.6, 2))
        evidence = await running.evidence()
        assert list(audit.problems(evidence)) == []
        assert "done" in {status for status, *_ in evidence.jobs}
        assert all(None in seat.refusals.values() for seat in evidence.seats)

        for spoil, words in SPOILERS:
            spoil(spoilt := deepcopy(evidence))
            assert words in " ".join(audit.problems(spoilt)), spoil.__name__
        running.players[0].lines.pop()
        with pytest.raises(AssertionError, match=r"did not converge: \[\(1, 1\)"):
            await running.converge(patience=0)


def last_with(evidence, event):
    """In a room whose deadlines come quickly."""
    log = evidence.logs[max(evidence.logs)]
    return log, max(n for n, entry in enumerate(log) if f'["{event}",' in entry.events)


def lose_a_command(evidence):
    log, n = last_with(evidence, "Said")
    del log[n]


def store_a_command_twice(evidence):
    log, n = last_with(evidence, "Said")
    log.append(log[n]._replace(seq=len(log) + 1))


def change_a_line(evidence):
    log, n = last_with(evidence, "Said")
    log[n] = log[n]._replace(events=log[n].events.replace("Line", "Lion"))


def refuse_what_is_stored(evidence):
    evidence.seats[0].refusals = dict.fromkeys(evidence.seats[0].refusals, "No.")


def leave_a_command_unanswered(evidence):
    evidence.seats[0].refusals.popitem()


def fire_a_deadline_twice(evidence):
    log, n = last_with(evidence, "StageClosed")
    log.append(log[n]._replace(seq=len(log) + 1))


def give_no_time_back(evidence):
    for log in evidence.logs.values():
        lost = 0
        for n, entry in enumerate(log):
            events = json.loads(entry.events)
            kept = [event for event in events if event[0] != "TimeRestored"]
            log[n] = entry._replace(time=entry.time - lost, events=json.dumps(kept))
            lost = 0 if '["StageOpened",' in entry.events else lost
            lost += sum(fields["lost"] for name, fields in events if name == "TimeRestored")


def leave_a_job_running(evidence):
    evidence.jobs.append(("running", False, False))


SPOILERS = (
    (lose_a_command, "acknowledged, and is stored 0 times"),
    (store_a_command_twice, "acknowledged, and is stored 2 times"),
    (change_a_line, "stored with other values"),
    (refuse_what_is_stored, "refused, and is stored 1 times"),
    (leave_a_command_unanswered, "never answered"),
    (fire_a_deadline_twice, "did not close exactly once"),
    (give_no_time_back, "closed before its time was used"),
    (leave_a_job_running, "a job is running"),
)
