"""What the ratings showed, in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, listing, number, p_value
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS
from swaylab_analysis.roles.analysis import RolesResult
from swaylab_analysis.roles.labels import METHODS
from swaylab_analysis.roles.personality import MIN_PEOPLE


def findings(result: RolesResult) -> list[Finding]:
    """From the roles, to who holds them, to what they are good for."""
    parts = (_leadership, _roles, _personality, _likeness, _prediction)
    return [finding for part in parts for finding in part(result)]


def plain(name: str) -> str:
    """A column's name as words."""
    return name.replace("_", " ")


def _leadership(result: RolesResult) -> Iterator[Finding]:
    test = result.primary_test
    if np.isnan(test.p_value):
        need = f"That takes {MIN_ROOMS} groups, each with two items that all its members rated."
        yield Finding("Whether groups followed one member could not be tested.", need)
        return
    if test.p_value >= LEVEL:
        claim = "Groups did not clearly follow one member more than the others."
    elif test.mean > 0:
        claim = "Groups followed one member more than the others."
    else:
        claim = "Members took turns in getting their way."
    yield Finding(
        claim,
        "On each item, the member who was closest to the group on the other items was closer than "
        f"the rest by {number(test.mean, '.2f')} points{interval(test.low, test.high, '.2f')}. "
        f"This is the primary test, with one value from each of {count(test.groups, 'group')}: "
        f"{p_value(test.p_value)}.",
    )


def _roles(result: RolesResult) -> Iterator[Finding]:
    judged = result.roles.dropna(subset="similarity")
    if judged.empty:
        need = "That takes a group of two or more, with ratings by the group and by a member."
        yield Finding("Nobody could be given a role.", need)
        return
    raw, latent, conflicts = result.stability.to_dict("records")
    yield Finding(
        f"Of {count(len(judged), 'member')}, similarity to the group marks "
        f"{count(latent['dominators'], 'dominator')} and {count(latent['followers'], 'follower')}; "
        f"conflicts mark {conflicts['dominators']:,} and {conflicts['followers']:,}.",
        "These are ranks within this study, so some members get each role even if nobody led. On "
        "who follows, latent similarity agreed with conflicts at a kappa of "
        f"{number(latent['with_conflicts'], '.2f')} and with the similarity of raw ratings at "
        f"{number(raw['with_similarity'], '.2f')}, where 0 is chance and 1 is full agreement. A "
        f"member and their group had both rated {judged.shared_items.mean():.1f} items on average.",
    )
    if result.options.seeds > 1:
        firm = [(judged[f"{m}_stability"] >= 0.8).mean() for m in ("similarity", "conflicts")]
        kappas = [
            f"{number(latent[name], '.2f')} and {number(conflicts[name], '.2f')}"
            for name in ("kappa_seeds", "kappa_halves")
        ]
        yield Finding(
            f"{firm[0]:.0%} of roles by latent similarity, and {firm[1]:.0%} by conflicts, held in "
            "at least four of five factorisations.",
            f"Between single factorisations, kappa was {kappas[0]}. The roles here use the mean of "
            f"{result.options.seeds}; between the means of two halves, kappa was {kappas[1]}. "
            "More seeds steady the roles, but add no evidence about the people.",
        )


def _personality(result: RolesResult) -> Iterator[Finding]:
    tests = result.trait_tests
    by_role, by_gender = tests[tests.by != "gender"], tests[tests.by == "gender"]
    if len(by_role):
        yield _trait_finding(by_role, "Dominators and followers")
    elif len(result.trait_means):
        need = f"That takes {MIN_PEOPLE} people in each role, with scores that vary."
        yield Finding("Traits could not be compared between roles.", need)
    if len(by_gender):
        yield _trait_finding(by_gender, "Genders")


def _trait_finding(tests: pd.DataFrame, who: str) -> Finding:
    clear = tests[tests.p_holm < LEVEL]
    shown = clear.nsmallest(6, "p_value") if len(clear) else tests.nsmallest(1, "p_value")
    gaps = "; ".join(
        f"{plain(row['trait'])}, {row['first']} minus {row['second']}"
        f"{' by ' + METHODS[row['by']] if row['by'] in METHODS else ''}, "
        f"{number(row['difference'], '+.2f')}{interval(row['low'], row['high'], '+.2f')}, "
        f"{p_value(row['p_holm'])}"
        for row in shown.to_dict("records")
    )
    adjusted = "The p-values are adjusted for the number of tests"
    adjusted += ", but only within each way to find roles." if tests.by.nunique() > 1 else "."
    if clear.empty:
        return Finding(
            f"{who} did not clearly differ in any trait.", f"Closest: {gaps}. {adjusted}"
        )
    traits = listing([plain(trait) for trait in clear.trait.unique()])
    return Finding(f"{who} differed in {traits}.", f"Clearest first: {gaps}. {adjusted}")


def _likeness(result: RolesResult) -> Iterator[Finding]:
    rows = result.similarity[result.similarity.basis.isin(["overall rating", "traits"])].dropna()
    if rows.empty:
        return
    claims: dict[str, list[str]] = {}
    details = []
    for row in rows.to_dict("records"):
        basis = "traits" if row["basis"] == "traits" else "ratings"
        how = "more" if row["low"] > 0 else "less" if row["high"] < 0 else "not clearly more"
        claims.setdefault(how, []).append(basis)
        details.append(
            f"By {basis}, the mean cosine was {row['within']:.3f} within groups and "
            f"{row['strangers']:.3f} with members of others, a difference of "
            f"{number(row['difference'], '+.3f')}{interval(row['low'], row['high'], '+.3f')}."
        )
    parts = [f"{how} alike than strangers in {listing(bases)}" for how, bases in claims.items()]
    yield Finding(f"Members of a group were {', and '.join(parts)}.", " ".join(details))


def _prediction(result: RolesResult) -> Iterator[Finding]:
    table = result.strategies
    if table.mae.isna().all():
        yield Finding("No strategy could be scored.", "No group has rated an item.")
        return
    best, *others = table[table.members == "all"].sort_values("mae").to_dict("records")
    rest = listing([f"{plain(row['strategy'])} {row['mae']:.2f}" for row in others])
    item_mean, group_factors = result.baselines.mae
    bounds = best["versus_item_mean_low"], best["versus_item_mean_high"]
    yield Finding(
        f"Of the four strategies, {plain(best['strategy'])} came closest to the groups' ratings, "
        f"missing by {best['mae']:.2f} points{interval(best['mae_low'], best['mae_high'], '.2f')}.",
        f"That is the mean absolute error on {count(len(result.errors), 'held-out rating')}, with "
        f"all members. The others: {rest}. Guessing the item's mean rating missed by "
        f"{item_mean:.2f}, so the strategy changes the error by "
        f"{number(best['versus_item_mean'], '+.3f')}{interval(*bounds, '+.3f')}. The group's own "
        f"latent vector missed by {group_factors:.2f}.",
    )
    yield _without_followers(table[table.members != "all"])


def _without_followers(table: pd.DataFrame) -> Finding:
    if np.isnan(table.change_low).any():
        need = f"That takes ratings from {MIN_ROOMS} groups."
        return Finding("The effect of leaving out followers can't be judged.", need)
    sides = {"helped": table.change_high < 0, "hurt": table.change_low > 0}
    claims = [
        f"{verb} {listing([plain(name) for name in table.strategy[rows].unique()])}"
        for verb, rows in sides.items()
        if rows.any()
    ]
    shown = table[(table.strategy == "average") | (table.index == table.change.abs().idxmax())]
    changes = "; ".join(
        f"{plain(row['strategy'])} by {row['members']} {number(row['change'], '+.3f')}"
        f"{interval(row['change_low'], row['change_high'], '+.3f')}"
        for row in shown.to_dict("records")
    )
    return Finding(
        f"Leaving out followers {', and '.join(claims) or 'made no clear difference'}.",
        f"Changes in error include {changes}. Roles came from the training ratings only. The "
        f"intervals do not allow for making {len(table)} comparisons.",
    )
