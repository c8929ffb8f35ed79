"""What the ratings showed, in sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import (
    appended,
    count,
    estimate,
    listing,
    number,
    p_value,
    row_estimate,
    too_few,
    too_little,
)
from swaylab_analysis.resampling import LEVEL, MIN_ROOMS
from swaylab_analysis.roles.analysis import RolesResult
from swaylab_analysis.roles.labels import METHODS
from swaylab_analysis.roles.leadership import MIN_ITEMS
from swaylab_analysis.roles.likeness import HEADLINE
from swaylab_analysis.roles.personality import MIN_PEOPLE


def findings(result: RolesResult) -> list[Finding]:
    """From the roles, to who holds them, to what they are good for."""
    parts = (_leadership, _criteria, _roles, _conflicts, _personality, _likeness, _prediction)
    return [finding for part in parts for finding in part(result)]


def plain(name: str) -> str:
    """A column's name as words."""
    return name.replace("_", " ")


def _design(result: RolesResult) -> str:
    """To append to a detail."""
    return appended(result.study.strata.sentences(result.study.groups))


def _leadership(result: RolesResult) -> Iterator[Finding]:
    test = result.primary_test
    if np.isnan(test.p_value):
        yield Finding(
            "Whether groups followed one member can't be told.",
            f"{too_few(test.groups, 'group')} A group counts if it rated {MIN_ITEMS} items that "
            "members had rated too, and they differed on two of them.",
        )
        return
    claim = "followed" if test.p_value < LEVEL else "did not clearly follow"
    yield Finding(
        f"Groups {claim} one member more than the others.",
        f"The concentration of say was {estimate(test.mean, test.low, test.high, '.2f')}"
        ", where 0 is an equal say for all, and 1 is one "
        "member deciding everything. Having ordinary taste does not count as say. This is the "
        f"primary test, on {count(test.groups, 'group')}: one-sided {p_value(test.p_value)}."
        f"{_design(result)}",
    )


def _criteria(result: RolesResult) -> Iterator[Finding]:
    tested = result.criteria.dropna(subset="p_holm")
    if tested.empty:
        return
    clear = [plain(name) for name in tested.criterion[tested.p_holm < LEVEL]]
    sizes = "; ".join(
        f"{plain(row['criterion'])} {row_estimate(row, 'mean', '.2f')}, {p_value(row['p_holm'])}"
        for row in tested.to_dict("records")
    )
    yield Finding(
        f"Among the criteria, some members had more say on {listing(clear)}."
        if clear
        else "No member clearly had more say on any criterion.",
        f"The concentration of say: {sizes}. The p-values allow for the number of criteria.",
    )


def _conflicts(result: RolesResult) -> Iterator[Finding]:
    raw, filled, *criteria = result.conflicts.to_dict("records")
    if np.isnan(raw["low"]):
        return
    shares = [f"{row['share_of_ratings']:.0%} for the {plain(row['basis'])}" for row in criteria]
    by_criterion = f" By criterion, the share of ratings was {listing(shares)}." if shares else ""
    yield Finding(
        f"On the raw ratings, {raw['share_of_members']:.0%} of members had a conflict with their "
        "group.",
        f"Of {count(raw['compared'], 'rating')} by a member of an item that the group rated too, "
        f"{row_estimate(raw, 'share_of_ratings', '.0%')} were in "
        f"conflict. Only the member liked {raw['only_member_liked']:,}, and only the group "
        f"{raw['only_group_liked']:,}.{by_criterion} With predictions in the gaps, "
        f"{filled['share_of_members']:.0%} of members had a conflict.",
    )


def _roles(result: RolesResult) -> Iterator[Finding]:
    judged = result.roles.dropna(subset="similarity")
    if judged.empty:
        need = "That takes a group of two or more, with ratings by the group and by a member."
        yield Finding("Nobody could be given a role.", need)
        return
    if judged.group.nunique() < MIN_ROOMS:
        need = too_few(judged.group.nunique(), "group")
        yield Finding("Who dominated and who followed can't be told.", need)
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
    by_role = tests[tests.by != "gender"]
    by_gender = tests[tests.by == "gender"]
    if len(by_role):
        yield _trait_finding(by_role, "Dominators and followers", _design(result))
    elif len(result.trait_means):
        need = too_little(
            f"{MIN_ROOMS} groups, and {MIN_PEOPLE} people in each role with scores that vary"
        )
        yield Finding("Traits could not be compared between roles.", need)
    if len(by_gender):
        yield _trait_finding(by_gender, "Genders", _design(result))


def _trait_finding(tests: pd.DataFrame, who: str, design: str) -> Finding:
    clear = tests[tests.p_holm < LEVEL]
    shown = clear.nsmallest(6, "p_value") if len(clear) else tests.nsmallest(1, "p_value")
    gaps = "; ".join(
        f"{plain(row['trait'])}, {row['first']} minus {row['second']}"
        f"{' by ' + METHODS[row['by']] if row['by'] in METHODS else ''}, "
        f"{row_estimate(row, 'difference', '+.2f')}, {p_value(row['p_holm'])}"
        for row in shown.to_dict("records")
    )
    adjusted = f"The p-values allow for making {count(len(tests), 'test')}.{design}"
    if clear.empty:
        return Finding(
            f"{who} did not clearly differ in any trait.", f"Closest: {gaps}. {adjusted}"
        )
    traits = listing([plain(trait) for trait in clear.trait.unique()])
    return Finding(f"{who} differed in {traits}.", f"Clearest first: {gaps}. {adjusted}")


def _likeness(result: RolesResult) -> Iterator[Finding]:
    rows = result.similarity.dropna(subset="p_holm")
    if rows.empty:
        return
    claims: dict[str, list[str]] = {}
    details = []
    for row in rows.to_dict("records"):
        basis = HEADLINE[row["basis"]]
        how = "more" if row["difference"] > 0 else "less"
        if row["p_holm"] >= LEVEL:
            how = "not clearly more"
        claims.setdefault(how, []).append(basis)
        details.append(
            f"By {basis}, the mean cosine was {row['within']:.3f} within groups and "
            f"{row['strangers']:.3f} with members of others, a difference of "
            f"{row_estimate(row, 'difference', '+.3f')}, {p_value(row['p_holm'])}."
        )
    parts = [f"{how} alike than strangers in {listing(bases)}" for how, bases in claims.items()]
    yield Finding(
        f"Members of a group were {', and '.join(parts)}.", " ".join(details) + _design(result)
    )


def _prediction(result: RolesResult) -> Iterator[Finding]:
    table = result.strategies
    if table.mae.isna().all():
        yield Finding("No strategy could be scored.", "No group has rated an item.")
        return
    if table.mae_low.isna().any():
        need = too_few(result.errors.group.nunique(), "group")
        yield Finding("Which strategy predicts a group's ratings best can't be told.", need)
        return
    best, *others = table[table.members == "all"].sort_values("mae").to_dict("records")
    rest = listing([f"{plain(row['strategy'])} {row['mae']:.2f}" for row in others])
    item_mean, group_factors = result.baselines.mae
    yield Finding(
        f"Of the four strategies, {plain(best['strategy'])} came closest to the groups' ratings."
        if result.best_strategy
        else "None of the four strategies clearly came closest to the groups' ratings.",
        f"On {count(len(result.errors), 'held-out rating')}, with all members, the mean absolute "
        f"error was {row_estimate(best, 'mae', '.2f')} for "
        f"{plain(best['strategy'])}. The others: {rest}. Guessing the item's mean rating missed by "
        f"{item_mean:.2f}, so the strategy changes the error by "
        f"{row_estimate(best, 'versus_item_mean', '+.3f')}. The group's own "
        f"latent vector missed by {group_factors:.2f}.",
    )
    yield _without_followers(table.dropna(subset="p_holm"))


def _without_followers(tested: pd.DataFrame) -> Finding:
    if tested.empty:
        need = too_little("groups in which only some follow")
        return Finding("The effect of leaving out followers can't be told.", need)
    clear = tested[tested.p_holm < LEVEL]
    sides = {"helped": clear[clear.change < 0], "hurt": clear[clear.change > 0]}
    claims = [
        f"{verb} {listing([plain(name) for name in rows.strategy.unique()])}"
        for verb, rows in sides.items()
        if len(rows)
    ]
    row = tested.sort_values(["p_holm", "versus_lot"]).to_dict("records")[0]
    return Finding(
        f"Leaving out followers {', and '.join(claims) or 'did not clearly help or hurt'}.",
        "To count, it has to differ both from hearing everybody and from leaving out as many "
        f"members by lot. The clearest of {count(len(tested), 'test')} was "
        f"{plain(row['strategy'])} by {row['members']}, where the error changed by "
        f"{row_estimate(row, 'change', '+.3f')} from the first and by "
        f"{row_estimate(row, 'versus_lot', '+.3f')} from the second, "
        f"{p_value(row['p_holm'])} allowing for their number. Roles came from the training ratings "
        "only.",
    )
