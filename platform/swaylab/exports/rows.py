"""A study's rows, table by table. Logs are streamed and nothing is replayed, so that no later
change of rules can alter old data."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import orjson

from swaylab.engine import events
from swaylab.engine.evolution import LINEUPS
from swaylab.engine.game import Game
from swaylab.engine.text import SEAT_NAMES
from swaylab.exports.codebook import TRAITS
from swaylab.exports.records import Person, RoomLog, RoomRow, SeatRow, StudyData, timestamp
from swaylab.questionnaires.schema import Filled

Rows = Iterator[tuple[str, Mapping[str, Any]]]


def study_rows(data: StudyData) -> Rows:
    for room in data.rooms:
        yield from RoomRows(data.design.rules, room).rows()
        for person in room.people:
            yield from person_rows(person)
    for person in data.unseated:
        yield from person_rows(person)
    for assignment in data.assignments:
        yield assignment.table, vars(assignment)


def person_rows(person: Person) -> Rows:
    who, scores = vars(person.row), dict[str, float | None]()
    yield person.row.table, who
    for filled in person.responses:
        yield from (("responses", who | row) for row in _answers(filled))
        scores |= filled.questionnaire.scores(filled.answers) if filled.answers else {}
    if scores:
        yield TRAITS, {"participant": person.row.participant} | scores


def _answers(filled: Filled) -> Iterator[dict[str, Any]]:
    positions = {name: position for position, name in enumerate(filled.order, start=1)}
    shown = {q.name: options for q, _, options in filled.questionnaire.arranged(filled.seed)}
    for name, item in filled.questionnaire.items.items():
        question, answer = item.question, (filled.answers or {}).get(name)
        sent = filled.answers is not None
        is_point = question.kind == "likert" and isinstance(answer, int | float)
        is_shuffled = sent and question.kind == "choice" and question.shuffle
        yield {
            "questionnaire": filled.questionnaire.name,
            "question": name,
            "answer": answer,
            "status": "answered" if answer is not None else "skipped" if sent else "not_sent",
            "passed": answer == question.answer if sent and question.check != "none" else None,
            "position": positions.get(name),
            "prompt": f"{question.text} {item.label}".strip(),
            "label": question.options[int(answer or 0) - 1] if is_point else None,
            "option_order": orjson.dumps(shown[name]).decode() if is_shuffled else None,
        }


class RoomRows:
    """Follows one log just far enough to know who is in each seat, and how the team stands."""

    def __init__(self, game: Game[Any], room: RoomLog) -> None:
        self.game, self.room = game, room
        self.people = {person.row.seat: person.row for person in room.people}
        self.withdrawn = {seat for seat, row in self.people.items() if row.status == "withdrew"}
        self.shared: dict[str, Any] = {
            "room": room.number,
            "condition": room.condition,
            "version": room.version,
            "pilot": room.pilot,
        }
        self.actors: dict[int | None, dict[str, Any]] = {}
        self.outcomes: dict[int, str] = {}
        self.commands: Counter[int] = Counter()
        self.active: set[int] = set()
        self.missed: Counter[int] = Counter()
        self.lineup: events.Lineup = "complete"
        self.away: set[int] = set()
        self.absent_seats = ""
        self.sent_drafts: set[int] = set()
        self.start = self.seconds = self.lost = 0.0
        self.finished = False

    def rows(self) -> Rows:
        kinds = self.game.event_named
        for entry in self.room.entries:
            self.start = entry.time if entry.seq == 1 else self.start
            self.seconds = round(entry.time - self.start, 3)
            self.commands[entry.seat] += 1
            self.active.add(entry.seat)
            self.missed.pop(entry.seat, None)
            for name, fields in orjson.loads(entry.events):
                kind = kinds[name]
                if kind.__module__ == events.__name__ and kind is not events.Said:
                    self._follow(kind, fields)
                if kind.table and (row := self._row(kind, fields)):
                    yield kind.table, row
        yield from self._summary()

    def _follow(self, kind: type[events.Event], fields: dict[str, Any]) -> None:
        if kind is events.RoomOpened:
            self.lineup = fields["lineup"]
            for seat in () if self.game.drop_in else range(1, fields["settings"]["seats"] + 1):
                self._seat(seat)
        elif kind is events.SeatTaken:
            self._seat(fields["seat"])
        elif kind is events.StageClosed:
            if fields["ended_by"] == "deadline":
                idle = self.actors.keys() - self.active - self.outcomes.keys()
                self.missed.update(filter(None, idle))
            else:
                self.missed.update(self.away - self.active)
            self.active = set()
            self.sent_drafts = set()
        elif kind is events.SeatLeft:
            self.outcomes[fields["seat"]] = fields["outcome"]
            self._note_presence(fields["seat"], is_away=False)
        elif kind is events.PresenceChanged:
            self._note_presence(fields["seat"], is_away=fields["presence"] != "present")
        elif kind is events.DraftSent:
            self.sent_drafts.add(fields["seat"])
        elif kind is events.DraftHeld:
            self.active.add(fields["seat"])
            self.missed.pop(fields["seat"], None)
        elif kind is events.LineupChanged:
            self.lineup = LINEUPS[fields["remedy"]]
            if fields["remedy"] == "simulate":
                self.actors[fields["vacated"]] = self._program(fields["vacated"])
                self.withdrawn.discard(fields["vacated"])
        elif kind is events.TimeRestored:
            self.lost += fields["lost"]
        elif kind is events.RoomFinished:
            self.finished = True

    def _note_presence(self, seat: int, is_away: bool) -> None:
        self.away = self.away | {seat} if is_away else self.away - {seat}
        self.absent_seats = " ".join(map(str, sorted(self.away)))

    def _seat(self, seat: int) -> None:
        row, own = self.people.get(seat), {"participant", "simulated", "condition", "version"}
        self.actors[seat] = row.model_dump(include=own) if row else self._program(seat)

    def _program(self, seat: int) -> dict[str, Any]:
        return {"participant": -(100 * self.room.number + seat), "simulated": True}

    def _row(self, kind: type[events.Event], fields: dict[str, Any]) -> dict[str, Any] | None:
        seat = fields.get(kind.actor)
        if seat in self.withdrawn:
            if not kind.shared:
                return None
            seat, fields = None, vars(kind(**fields).erased()) | {kind.actor: None}
        row = {**self.shared, **self.actors.get(seat, {}), **fields}
        row["seconds"], row["lineup"] = self.seconds, self.lineup
        row["absent_seats"] = self.absent_seats
        row["sent_by_deadline"] = seat in self.sent_drafts
        for alias, column in kind.aliases.items():
            row[alias] = row.get(column)
        return row

    def _summary(self) -> Rows:
        summary = RoomRow(
            **self.shared,
            status="finished" if self.finished else "running",
            lineup=self.lineup,
            seats=len(self.actors),
            simulated_seats=sum(actor["simulated"] for actor in self.actors.values()),
            started_at=timestamp(self.start),
            duration=self.seconds,
            outage_seconds=round(self.lost, 3),
        )
        yield summary.table, vars(summary)
        for seat in sorted(filter(None, self.actors)):
            first, actor = self.people.get(seat), self.actors[seat]
            withdrew = first is not None and first.status == "withdrew"
            stayed = not withdrew and self.outcomes.get(seat, "finished") == "finished"
            row = SeatRow(
                room=self.room.number,
                seat=seat,
                name=f"Member {seat}" if self.game.drop_in else SEAT_NAMES[seat - 1],
                participant=first.participant if first else actor["participant"],
                simulated=actor["simulated"],
                outcome="withdrew" if withdrew else self.outcomes.get(seat, ""),
                commands=None if withdrew else self.commands[seat],
                missed_stages=self.missed[seat] if stayed else None,
            )
            yield row.table, vars(row)
