"""The report's tables, and which of their columns the page shows."""

from dataclasses import asdict

import pandas as pd

from swaylab_analysis.report import Column, Table
from swaylab_analysis.roles.analysis import RolesResult

_GROUP = Column("group", "Group")


def tables(result: RolesResult) -> list[Table]:
    """Every table of the result, those on the page first."""
    test = pd.DataFrame([asdict(result.primary_test)])
    return [
        _strategies(result),
        _trait_tests(result),
        _roles(result),
        _top_items(result),
        Table("primary_test", "The test of whether groups follow one member", "", test),
        Table("stability", "Agreement between seeds and between methods", "", result.stability),
        Table("trait_means", "Traits by role and by gender", "", result.trait_means),
        Table(
            "similarity", "Similarity within groups and between strangers", "", result.similarity
        ),
        Table("group_similarity", "The same for each group", "", result.group_similarity),
        Table("baselines", "Errors without any strategy", "", result.baselines),
        Table("errors", "Each held-out rating and its errors", "", result.errors),
        Table("fold_roles", "The roles used for each fold", "", result.fold_roles),
    ]


def _strategies(result: RolesResult) -> Table:
    return Table(
        "strategies",
        "Recommendation strategies",
        "With all members, or without the followers by similarity or by conflicts. The change is "
        "from all members; below zero is better.",
        result.strategies,
        [
            Column("strategy", "Strategy"),
            Column("members", "Members"),
            Column("mae", "Mean absolute error", ".3f"),
            Column("change", "Change", "+.3f"),
            Column("change_low", "95% from", "+.3f"),
            Column("change_high", "to", "+.3f"),
        ],
    )


def _trait_tests(result: RolesResult) -> Table:
    return Table(
        "trait_tests",
        "Differences in traits",
        "The first category's mean minus the second's.",
        result.trait_tests,
        [
            *(Column(name, name.title()) for name in ("by", "trait", "first", "second")),
            Column("difference", "Difference", "+.2f"),
            Column("low", "95% from", "+.2f"),
            Column("high", "to", "+.2f"),
            Column("p_holm", "p (Holm)", ".2g"),
        ],
    )


def _roles(result: RolesResult) -> Table:
    return Table(
        "roles",
        "Each member's roles",
        "Held is the share of single factorisations that gave the same role.",
        result.roles,
        [
            _GROUP,
            Column("participant", "Member"),
            Column("shared_items", "Items shared", ".0f"),
            Column("raw_similarity_role", "By ratings"),
            Column("similarity_role", "By latent vectors"),
            Column("similarity_stability", "Held", ".0%"),
            Column("conflicts_role", "By conflicts"),
            Column("conflicts_stability", "Held", ".0%"),
        ],
    )


def _top_items(result: RolesResult) -> Table:
    return Table(
        "top_items",
        "Top items for each group",
        f"By the {result.options.strategy} strategy, with all members.",
        result.top_items,
        [
            _GROUP,
            Column("rank", "Rank", ".0f"),
            Column("title", "Item"),
            Column("predicted", "Predicted", ".2f"),
            Column("group_rating", "The group's rating", ".1f"),
        ],
    )
