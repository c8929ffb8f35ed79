"""Traits by role and by gender. Each person counts once, however many groups they are in."""

import itertools

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import CompareMeans

from swaylab_analysis.roles.dataset import Dataset
from swaylab_analysis.roles.labels import DOMINATOR, FOLLOWER, METHODS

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
        leading, following = traits.index.isin(leads), traits.index.isin(follows)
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


def trait_tests(found: Samples) -> pd.DataFrame:
    """Welch's test between each two categories, with Holm's adjustment within a grouping."""
    rows = []
    for by, categories in found.items():
        for first, second in itertools.combinations(categories, 2):
            for trait in categories[first].columns:
                one, other = (categories[name][trait].dropna() for name in (first, second))
                if min(len(one), len(other)) >= MIN_PEOPLE and one.std() + other.std() > 1e-9:
                    rows.append((by, trait, first, second, *_welch(one, other)))
    tests = pd.DataFrame(rows, columns=_TESTS).assign(p_holm=np.nan)
    for _, family in tests.groupby("by"):
        tests.loc[family.index, "p_holm"] = multipletests(family.p_value, method="holm")[1]
    return tests


def _welch(one: "pd.Series[float]", other: "pd.Series[float]") -> tuple[float, ...]:
    test = CompareMeans.from_data(one.to_numpy(), other.to_numpy())
    bounds, p_value = test.tconfint_diff(usevar="unequal"), test.ttest_ind(usevar="unequal")[1]
    return one.mean() - other.mean(), *bounds, p_value
