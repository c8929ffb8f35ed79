"""Cyber-defense studies with uneven people, timeouts, leavers and questionnaire scales."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from swaylab_analysis.poi import analyze, growth, load
from swaylab_analysis.poi.reporting.findings import findings
from tests.analysis.calibration.harness import Scenario, Study
from tests.analysis.poi.games import BY_COUNT, PATTERNS, uneven_choices

CLAIMS = {
    "adoption differed": ["Adoption of the influence choice differed between the …."],
    "a pair differed": [
        "The gap between the two … was clear.",
        "… of the … pairs of … differed clearly.",
    ],
    "patterns differed": [
        "Adoption of the influence choice differed between the patterns.",
        "The gap between the two patterns was clear.",
    ],
    "number of peers": ["More peers made adoption … likely."],
    "pattern beyond number": ["The pattern mattered beyond the current number of peers."],
    "attacks differed": ["The attacks prevented differed between the conditions."],
    "scale and attacks": ["Scores of … correlated with attacks prevented."],
    "two scales": ["Scores of … correlated with another scale."],
    "differed before peers": ["The conditions already differed before any peer was shown."],
}
OTHERS = [
    "There is nothing to analyse yet.",
    "Nothing can be said about influence.",
    "Adoption can't be compared between ….",
    "It is unclear whether ….",
    "The gap between the two … was unclear.",
    "No gap between two … was clear.",
    "The effect of one more peer can't be estimated.",
    "Nobody took the influence choice in the steps with peers.",
    "Of …, … took the influence choice at least once with peers.",
    "The questionnaire scales' correlations can't be told.",
    "No questionnaire scale clearly correlated with ….",
    "… left out.",
]
ALL = list(CLAIMS)


def report(choices, rng):
    """The growth models are in no finding, and would take most of the time."""
    games = load(choices)
    people = games.choices.participant.unique()
    scores = np.minimum(rng.poisson(2, (len(people), 3)), 6).astype(float)
    traits = pd.DataFrame(scores, people, ["calm", "open", "warm"]).sample(frac=0.9, random_state=0)
    with patch.object(growth, "fit_all", return_value=[]):
        return analyze(replace(games, traits=traits))


def without_influence(size, versions, rng):
    """`versions` has each one's conditions and providers."""
    parts = [
        uneven_choices(rng, size, {c: PATTERNS[c] for c in names}, providers, version=number)
        for number, (names, providers) in enumerate(versions, 1)
    ]
    result = report(pd.concat(parts), rng)
    pair = result.pairwise_tests.query("outcome == 'influence' and phase == 'with peers'").iloc[-1]
    intervals = {
        "gap in adoption": (pair.low, pair.high, 0),
        "correlation": (result.correlations.low[0], result.correlations.high[0], 0),
    }
    for row in result.signals_effect.itertuples():
        intervals["one more peer"] = (row.low, row.high, 0)
    return Study(list(findings(result)), intervals)


def count_alone(size, rng):
    """Adoption follows the current number of peers, and not evenly."""
    choices = uneven_choices(rng, size, PATTERNS, by_count=BY_COUNT, trend=0, habit=0, sd=0.7)
    result = report(choices, rng)
    levels = logit(BY_COUNT)[PATTERNS["EC"]][:, None] + 0.7 * rng.standard_normal(20_000)
    shares = result.choice_shares.query("outcome == 'influence' and phase == 'with peers'")
    share = shares[shares.condition == "EC"].iloc[0]
    intervals = {"share of adoptions": (share.low, share.high, expit(levels).mean())}
    for row in result.pattern_effects.head(1).itertuples():
        intervals["a pattern's level"] = (row.low, row.high, 0)
    return Study(list(findings(result)), intervals)


def providers_alone(size, rng):
    parts = [uneven_choices(rng, size, {f"{n} providers": PATTERNS["LC"]}, n) for n in (3, 6)]
    return Study(list(findings(report(pd.concat(parts), rng))))


FIVE = [(list(PATTERNS), 6)]
AMENDED = [(["UM", "LC"], 6), (["UM", "LC", "EC"], 3)]
PEERS = ["patterns differed", "number of peers", "pattern beyond number"]
STUDIES = 200
SCENARIOS = [
    Scenario("5 × 10", partial(without_influence, 10, FIVE), ALL, full=STUDIES),
    Scenario("5 × 70", partial(without_influence, 70, FIVE), ALL, full=STUDIES),
    Scenario("2 × 20", partial(without_influence, 20, [(["LC", "DC"], 6)]), ALL, full=STUDIES),
    Scenario("amended", partial(without_influence, 25, AMENDED), ALL, 15, STUDIES),
    Scenario("count alone", partial(count_alone, 71), ["pattern beyond number"], 10, STUDIES),
    Scenario("providers alone", partial(providers_alone, 40), PEERS, full=40),
]
