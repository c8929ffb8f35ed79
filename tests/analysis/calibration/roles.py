"""Groups of very different raters, in which nobody has more say unless a scenario says so."""

from contextlib import nullcontext
from functools import cache, partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from swaylab_analysis.roles import Dataset, RolesOptions, analyze
from swaylab_analysis.roles.labels import Measures
from swaylab_analysis.roles.reporting.findings import findings
from swaylab_analysis.strata import Strata
from tests.analysis.calibration.harness import Scenario, Study

CLAIMS = {
    "some have more say": ["Groups followed one member more than the others."],
    "some have more say on a criterion": ["Among the criteria, some members had more say on …."],
    "roles differ in a trait": ["Dominators and followers differed in …."],
    "genders differ in a trait": ["Genders differed in …."],
    "members are more or less alike than strangers": [
        "Members of a group were more alike than strangers in ….",
        "Members of a group were …, and more alike than strangers in ….",
        "Members of a group were …less alike than strangers in ….",
    ],
    "averaging is the best strategy": ["Of the four strategies, average came closest to …."],
    "another strategy is the best": [
        f"Of the four strategies, {name} came closest to …."
        for name in ("one member", "least misery", "most pleasure")
    ],
    "leaving out followers matters": [
        "Leaving out followers helped ….",
        "Leaving out followers hurt ….",
    ],
}
OTHERS = [
    "Whether groups followed one member can't be told.",
    "Groups did not clearly follow one member more than the others.",
    "No member clearly had more say on any criterion.",
    "Nobody could be given a role.",
    "Who dominated and who followed can't be told.",
    "Of …, similarity to the group marks ….",
    "… of roles by latent similarity, and … by conflicts, held in ….",
    "On the raw ratings, … of members had a conflict with their group.",
    "Traits could not be compared between roles.",
    "… did not clearly differ in any trait.",
    "Members of a group were not clearly more alike than strangers in ….",
    "No strategy could be scored.",
    "Which strategy predicts a group's ratings best can't be told.",
    "None of the four strategies clearly came closest to the groups' ratings.",
    "The effect of leaving out followers can't be told.",
    "Leaving out followers did not clearly help or hurt.",
]

OPTIONS = RolesOptions(seeds=2, folds=3, factors=10, epochs=10, learning_rate=0.02)
SEATS = 3
APPEAL = np.linspace(2.4, 4.2, 12)
TRAITS = ["extraversion", "agreeableness", "conscientiousness", "stability", "openness"]
RULES = {"average": np.mean, "majority": np.median, "least misery": np.min}


def make_groups(
    groups, rng, *, rule="average", rated=12, dominance=0.0, friends=False, amended=False
):
    """People differ in leniency, in noise and in how ordinary their taste is, and so do groups.

    One group in ten never agrees. `friends` resemble each other in taste, traits and gender. If
    `amended`, there are two conditions and two versions, with other tastes, traits, genders and
    noise. `dominance` is the chance that the first member, who is no different, decides an item.
    """
    shape = (groups, SEATS, len(APPEAL))
    stratum = np.arange(groups) % 4 if amended else np.zeros(groups, dtype=int)
    appeal = np.array([np.roll(APPEAL, 3 * number) for number in stratum])[:, None]
    shared = 0.7 * friends * rng.normal(size=(groups, 1, len(APPEAL)))
    taste = (
        3.3
        + (appeal - 3.3 + shared) * rng.uniform(0, 2, (groups, SEATS, 1))
        + rng.normal(0, 0.5, (groups, SEATS, 1))
        + rng.normal(size=shape) * rng.lognormal(0, 0.5, (groups, SEATS, 1))
    )
    agreed = (rng.random(groups) > 0.1) | (np.arange(groups) < 5)
    own_items = rng.random(shape).argsort(axis=-1) < rated
    joint_items = (rng.random(shape[::2]).argsort(axis=-1) < rated) & agreed[:, None]

    def rate(values):
        own = values.round().clip(1, 5)
        fair = 3 + (RULES[rule](own, axis=1) - 3) * rng.normal(1, 0.15, (groups, 1))
        fair += rng.normal(0, 0.3, (groups, 1))
        fair += rng.normal(0, 0.5 + 0.2 * stratum[:, None], fair.shape)
        joint = np.where(rng.random(fair.shape) < dominance, own[:, 0], fair.round().clip(1, 5))
        people = _rows("participant", own.reshape(-1, shape[2]), own_items.reshape(-1, shape[2]))
        return people, _rows("group", joint, joint_items)

    ratings, group_ratings = rate(taste)
    criteria = {name: rate(taste + rng.normal(size=shape)) for name in ("data", "ease")}
    by_criterion = [
        pd.concat([tables[side].assign(criterion=name) for name, tables in criteria.items()])
        for side in (0, 1)
    ]
    person = np.arange(groups * SEATS).astype(str)
    group = np.repeat(np.arange(groups), SEATS)
    common = 0.6 * stratum[:, None] * [1, -1, 0, 1, 0] + friends * rng.normal(size=(groups, 5))
    scores = (4 + common[group] + rng.normal(0, 1.2, (len(group), 5))).clip(1, 7)
    women = (0.3 + 0.15 * stratum + friends * rng.uniform(-0.25, 0.25, groups))[group]
    genders = np.where(rng.random(len(group)) < women, "woman", "man")
    return Dataset(
        ratings=ratings,
        group_ratings=group_ratings,
        members=pd.DataFrame({"group": group.astype(str), "participant": person}),
        criteria=by_criterion[0],
        group_criteria=by_criterion[1],
        traits=pd.DataFrame(scores, columns=TRAITS).assign(participant=person),
        genders=pd.DataFrame({"participant": person, "gender": genders}),
        strata=Strata(
            conditions={str(number): "ab"[code % 2] for number, code in enumerate(stratum)},
            versions={str(number): str(code // 2 + 1) for number, code in enumerate(stratum)},
        ),
    )


def _rows(rater, values, is_rated):
    who, item = np.nonzero(is_rated)
    return pd.DataFrame({rater: who.astype(str), "item": item, "rating": values[is_rated]})


def shuffled_roles(rng):
    """While this is in force, the roles are dealt out at random."""
    real = Measures.roles
    return patch.object(Measures, "roles", lambda self, name: rng.permutation(real(self, name)))


@cache
def _share_in_conflict(**design):
    many = make_groups(20_000, np.random.default_rng(0), **design)
    both = many.ratings.merge(many.members).merge(many.group_ratings, on=["group", "item"])
    return ((both.rating_x > 3) != (both.rating_y > 3)).mean()


def simulate(groups, rng, *, shuffled=False, **design):
    with shuffled_roles(rng) if shuffled else nullcontext():
        result = analyze(make_groups(groups, rng, **design), OPTIONS)
    say = result.primary_test
    raw = result.conflicts.iloc[0]
    intervals = {
        "concentration of say": (say.low, say.high, design.get("dominance", 0) ** 2),
        "share of ratings in conflict": (raw.low, raw.high, _share_in_conflict(**design)),
    }
    for gap in result.trait_tests.query("by == 'conflicts'").head(1).itertuples():
        intervals["a trait by role"] = (gap.low, gap.high, 0)
    if not design.get("friends"):
        gap = result.similarity.iloc[0]
        intervals["members minus strangers"] = (gap.low, gap.high, 0)
    if shuffled:
        gap = result.strategies.query("strategy == 'least_misery'").iloc[1]
        intervals["followers minus members by lot"] = (gap.versus_lot_low, gap.versus_lot_high, 0)
    return Study(findings(result), intervals)


SAY, CRITERION, TRAIT, GENDER, ALIKE, AVERAGE, ANOTHER, FOLLOWERS = CLAIMS
FAIR = [SAY, CRITERION, TRAIT, GENDER]
SCENARIOS = [
    Scenario("5 groups", partial(simulate, 5), [*FAIR, ALIKE, ANOTHER, FOLLOWERS], full=200),
    Scenario(
        "10, by majority",
        partial(simulate, 10, rule="majority", friends=True),
        [*FAIR, ANOTHER, FOLLOWERS],
        full=200,
    ),
    Scenario(
        "30, amended",
        partial(simulate, 30, amended=True),
        [*FAIR, ALIKE, ANOTHER, FOLLOWERS],
        quick=20,
        full=200,
    ),
    Scenario(
        "30, six items each",
        partial(simulate, 30, rated=6, friends=True),
        [*FAIR, ANOTHER, FOLLOWERS],
        full=200,
    ),
    Scenario(
        "20, least misery, roles shuffled",
        partial(simulate, 20, rule="least misery", shuffled=True),
        [*FAIR, ALIKE, AVERAGE, FOLLOWERS],
        quick=20,
        full=200,
    ),
    Scenario(
        "10 with leaders", partial(simulate, 10, dominance=0.7), [TRAIT, GENDER, ALIKE], full=200
    ),
]
