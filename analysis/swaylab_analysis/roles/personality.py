"""Traits by role and by gender. Each person counts once, however many groups they are in."""

import itertools

import numpy as np
import pandas as pd

from swaylab_analysis.clustered import Effect, clustered_effects
from swaylab_analysis.resampling import holm
from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.roles.labels import DOMINATOR, FOLLOWER, METHODS
from swaylab_analysis.roles.study import Study
from swaylab_analysis.strata import indicators

# Fewer would give no useful test, and their mean could give a person away.
MIN_PEOPLE = 5
MAX_GENDERS = 4
EVERYBODY = "everybody"
_MEANS = ["by", "category", "trait", "mean", "sd", "people"]
_TESTS = ["by", "trait", "first", "second", "difference", "low", "high", "p_value"]

Samples = dict[str, dict[str, pd.DataFrame]]


def traits_of(dataset: Dataset, people: "pd.Index[str]") -> pd.DataFrame:
    """A column for each trait, by id. An export also has those of people in excluded rooms."""
    if dataset.traits is None:
        return pd.DataFrame()
    traits = dataset.traits.astype({"participant": str}).groupby("participant").first()
    return traits[traits.index.isin(people)].select_dtypes("number").astype(float)


def samples(dataset: Dataset, traits: pd.DataFrame, roles: pd.DataFrame) -> Samples:
    """The traits of each category of each grouping. Whoever has both roles is in neither."""
    found = {EVERYBODY: {EVERYBODY: traits}}
    for method in METHODS:
        leads, follows = (
            roles.participant[roles[f"{method}_role"] == r] for r in (DOMINATOR, FOLLOWER)
        )
        leading = traits.index.isin(leads)
        following = traits.index.isin(follows)
        found[method] = {
            DOMINATOR: traits[leading & ~following],
            FOLLOWER: traits[following & ~leading],
        }
    if dataset.genders is not None:
        said = dataset.genders.dropna().astype(str)
        said = said[said.gender != ""]
        said = said.assign(gender=said.gender.str.lower())
        said = said[~said.gender.str.contains("prefer not|not to say")]
        gender = said.groupby("participant").gender.first().reindex(traits.index)
        commonest = gender.value_counts().sort_index().nlargest(MAX_GENDERS).index
        found["gender"] = {name: traits[gender == name] for name in commonest}
    return found


def trait_means(found: Samples) -> pd.DataFrame:
    """For each category that has enough people."""
    rows = [
        (by, category, trait, values.mean(), values.std(), values.count())
        for by, categories in found.items()
        for category, people in categories.items()
        for trait, values in people.items()
        if values.count() >= MIN_PEOPLE
    ]
    return pd.DataFrame(rows, columns=_MEANS)


def trait_tests(found: Samples, study: Study) -> pd.DataFrame:
    """Each two categories' difference within conditions and versions, clustered by group.

    Holm's adjustment is over all tests of roles, and apart from those over all tests of gender.
    """
    placings = _placings(study)
    rows = []
    for by, categories in found.items():
        for first, second in itertools.combinations(categories, 2):
            for trait in categories[first].columns:
                one = categories[first][trait].dropna()
                other = categories[second][trait].dropna()
                if min(len(one), len(other)) < MIN_PEOPLE:
                    continue
                gap = _difference(one, other, placings)
                if not np.isnan(gap.p):
                    rows.append((by, trait, first, second, gap.estimate, gap.low, gap.high, gap.p))
    tests = pd.DataFrame(rows, columns=_TESTS).assign(p_holm=np.nan)
    for _, family in tests.groupby(tests.by == "gender"):
        tests.loc[family.index, "p_holm"] = holm(family.p_value)
    return tests


def _placings(study: Study) -> pd.DataFrame:
    """Each person's first group and its stratum. Whoever has none is a group of their own."""
    members, first = np.unique(study.member, return_index=True)
    group = np.arange(len(study.people))
    group[members] = study.group[first]
    stratum = np.full(len(study.people), -1)
    stratum[members] = study.member_stratum[first]
    return pd.DataFrame({"group": group, "stratum": stratum}, index=study.people)


def _difference(
    one: "pd.Series[float]", other: "pd.Series[float]", placings: pd.DataFrame
) -> Effect:
    scores = pd.concat([one, other])
    people = placings.loc[scores.index]
    is_first = np.arange(len(scores)) < len(one)
    design = np.column_stack([is_first, indicators(people.stratum)])
    return clustered_effects(design, np.asarray(scores, dtype=np.float64), people.group)[0]
