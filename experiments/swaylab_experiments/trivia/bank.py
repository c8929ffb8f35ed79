"""Reading a bank of questions from a CSV or XLSX file, whole or not at all."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from swaylab.errors import UserError
from swaylab.tables.headers import quoted
from swaylab.tables.reading import Table, read_table
from swaylab.tables.records import MAX_BYTES
from swaylab_experiments.trivia.questions import Question

DEFAULT_BANK = Path(__file__).with_name("questions.csv")
MAX_QUESTIONS = 5_000
MAX_REPORTED = 20

LETTERS = "abcd"
REQUIRED = ("question", *LETTERS, "answer")
OPTIONAL = ("category", "difficulty")
ALIASES = {
    **dict.fromkeys(["text", "question_text", "questions", "prompt"], "question"),
    **dict.fromkeys(["correct", "correct_answer", "correct_option", "right_answer"], "answer"),
    **dict.fromkeys(["key", "answer_key", "solution"], "answer"),
    **dict.fromkeys(["topic", "subject"], "category"),
    "level": "difficulty",
    # A fifth option is recognised so that it can be refused rather than dropped.
    **{
        f"{word}{gap}{mark}": letter
        for number, letter in enumerate("abcde", 1)
        for word in ("option", "choice", "answer")
        for gap in ("", "_")
        for mark in (letter, number)
    },
}

_LETTER = re.compile(r"(?:(?:option|choice|answer)[ _]?)?\(?([a-d])[.)]?")

_Convention = Literal["text", "letter", "unknown"]


@dataclass(frozen=True)
class _Row:
    line: int
    cells: dict[str, str]
    converted: dict[str, str]
    """What a spreadsheet made of a cell, by column."""

    @property
    def options(self) -> list[str]:
        return [self.cells[letter] for letter in LETTERS]

    @property
    def by_letter(self) -> int | None:
        match = _LETTER.fullmatch(self.cells["answer"].lower())
        return LETTERS.index(match[1]) if match else None

    @property
    def by_text(self) -> int | None:
        answer = self.cells["answer"]
        if answer in self.options:
            return self.options.index(answer)
        close = [place for place, text in enumerate(self.options) if _fold(text) == _fold(answer)]
        return close[0] if len(close) == 1 else None


class _BadRow(Exception):
    """Its arguments are the row's problems."""


def read_bank(path: Path, name: str | None = None) -> list[Question]:
    """The file's questions in order, each once. A UserError lists the bad rows by line."""
    table = read_table(path, REQUIRED, aliases=ALIASES, name=name, max_bytes=MAX_BYTES)
    rows = _rows(table)
    convention = _convention(rows)
    found: dict[tuple[str, frozenset[str]], tuple[int, Question]] = {}
    problems: list[str] = []
    for row in rows:
        try:
            question = _question(row, convention)
        except _BadRow as bad:
            problems += (f"{table.name}, line {row.line}: {problem}." for problem in bad.args)
            continue
        key = question.text, frozenset(question.options)
        line, first = found.setdefault(key, (row.line, question))
        if first.options[first.answer] != question.options[question.answer]:
            problems.append(
                f"{table.name}, line {row.line}: line {line} has this question with another answer."
            )
    if problems:
        raise UserError(_report(problems))
    return [question for _, question in found.values()]


def _rows(table: Table) -> list[_Row]:
    if not table.lines:
        raise UserError(f"{table.name}: there are no questions below the header.")
    if len(table) > MAX_QUESTIONS:
        raise UserError(
            f"{table.name}: there are {len(table):,} questions, and the limit is {MAX_QUESTIONS:,}."
        )
    used = [column for column in (*REQUIRED, *OPTIONAL, "e") if column in table.columns]
    return [
        _Row(
            line,
            {column: table.cells[column][index] for column in used},
            {
                column: conversion.into
                for column in used
                if (conversion := table.conversions.get((line, column)))
            },
        )
        for index, line in enumerate(table.lines)
    ]


def _convention(rows: Sequence[_Row]) -> _Convention:
    """How the file gives its answers, judged by the rows that can be read in only one way."""
    readings = [(row.by_text, row.by_letter) for row in rows if row.cells["answer"]]
    texts = sum(text is not None and letter is None for text, letter in readings)
    letters = sum(text is None and letter is not None for text, letter in readings)
    if not texts and not letters:
        return "unknown"
    return "letter" if letters > texts else "text"


def _question(row: _Row, convention: _Convention) -> Question:
    if row.converted:
        raise _BadRow(
            *(
                f"the spreadsheet turned column {column} into {into}. "
                "Format it as text and type it again"
                for column, into in row.converted.items()
            )
        )
    if row.cells.get("e"):
        raise _BadRow("there is a fifth option, and a question takes four")
    problems: list[str] = []
    try:
        answer = _answer(row, convention)
    except _BadRow as bad:
        answer, problems = 0, list(bad.args)
    fields = {"text": row.cells["question"], "options": row.options, "answer": answer}
    labels = {column: row.cells.get(column, "") for column in OPTIONAL}
    try:
        question = Question.model_validate(fields | labels)
    except ValidationError as invalid:
        raise _BadRow(*_worded(invalid), *problems) from None
    if problems:
        raise _BadRow(*problems)
    return question


def _answer(row: _Row, convention: _Convention) -> int:
    if not row.cells["answer"]:
        raise _BadRow("the answer is blank")
    text, letter = row.by_text, row.by_letter
    answer = f"the answer {quoted(row.cells['answer'])}"
    if text is None and letter is None:
        raise _BadRow(f"{answer} is neither the text of one option nor a letter from a to d")
    if convention == "unknown" and text != letter:
        raise _BadRow(
            f"{answer} could be a letter or another option's text. "
            'Give it as "option a" to "option d"'
        )
    place = letter if convention == "letter" else text
    if place is None:
        kind = "a letter" if convention == "letter" else "the text of an option"
        raise _BadRow(f"{answer} is not {kind}, as other answers in this file are")
    return place


def _worded(invalid: ValidationError) -> list[str]:
    problems = []
    for error in invalid.errors():
        match error["loc"]:
            case ("options", int(place)):
                subject = f"option {LETTERS[place]}"
            case ("text",):
                subject = "the question"
            case location:
                subject = f"the {location[0]}"
        problems.append(f"{subject} {error['msg'].removeprefix('Value error, ')}")
    return problems


def _report(problems: Sequence[str]) -> str:
    lines = list(problems[:MAX_REPORTED])
    if len(problems) > MAX_REPORTED:
        lines.append(f"And {len(problems) - MAX_REPORTED:,} more.")
    return "\n".join(lines)


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
