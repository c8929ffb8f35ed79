"""Who took part, from an export's demographics questionnaire (the paper's section 7.1)."""

import numpy as np
import pandas as pd

from swaylab_analysis.folder import Folder

RESPONSES = "responses.csv"
ANSWERS = ["participant", "question", "answer"]
_AGES = {0: "25 or under", 26: "26–35", 36: "36–45", 46: "46–55", 56: "56–65", 66: "66 or over"}


def read_demographics(folder: Folder) -> pd.DataFrame | None:
    """Each participant's answers, with ages in bands. None without the file."""
    if not folder.has(RESPONSES):
        return None
    table = folder.read(RESPONSES, [*ANSWERS, "questionnaire"])
    rows = pd.DataFrame({name: table.column(name) for name in [*ANSWERS, "questionnaire"]})
    rows["participant"] = table.ids("participant")
    rows = rows[rows.questionnaire == "demographics"]
    ages = pd.to_numeric(rows.answer.where(rows.question == "age"), errors="coerce")
    bands = pd.cut(ages, [*_AGES, np.inf], right=False, labels=list(_AGES.values())).astype(object)
    return rows.assign(answer=bands.fillna(rows.answer).replace("", "no answer"))[ANSWERS]


def demographics_table(answers: pd.DataFrame | None, choices: pd.DataFrame) -> pd.DataFrame:
    """How many of those with a complete game gave each answer."""
    rows = pd.DataFrame(columns=ANSWERS) if answers is None else answers
    rows = rows[rows.participant.isin(choices.participant)]
    table = rows.groupby(ANSWERS[1:]).size().rename("participants").reset_index()
    table["share"] = table.participants / table.groupby("question").participants.transform("sum")
    return table


def gender_table(answers: pd.DataFrame | None, choices: pd.DataFrame) -> pd.DataFrame:
    """The same for every other question, by the answer to `gender`."""
    rows = pd.DataFrame(columns=ANSWERS) if answers is None else answers
    rows = rows[rows.participant.isin(choices.participant)]
    genders = rows.loc[rows.question == "gender", ["participant", "answer"]]
    rows = rows[rows.question != "gender"].merge(genders.rename(columns={"answer": "gender"}))
    table = rows.groupby([*ANSWERS[1:], "gender"]).size().rename("participants").reset_index()
    totals = table.groupby(["question", "gender"]).participants.transform("sum")
    return table.assign(share=table.participants / totals)
