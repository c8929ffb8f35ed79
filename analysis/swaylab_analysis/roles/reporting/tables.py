"""The report's tables, and which of their columns the page shows."""

from dataclasses import asdict

import pandas as pd

from swaylab_analysis.report import Column, Table
from swaylab_analysis.report.tables import HOLM_P, interval_columns, named_columns
from swaylab_analysis.roles.analysis import RolesResult

_GROUP = Column("group", "Group")
_CONCENTRATION = [
    Column("mean", "Concentration of say", ".2f"),
    *interval_columns(".2f"),
]


def tables(result: RolesResult) -> list[Table]:
    """Every table of the result, those on the page first."""
    test = pd.DataFrame([asdict(result.primary_test)])
    return [
        _by_condition(result),
        _criteria(result),
        _conflicts(result),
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


def _by_condition(result: RolesResult) -> Table:
    shown = [Column("condition", "Condition"), Column("groups", "Groups", ",.0f"), *_CONCENTRATION]
    return Table(
        "by_condition",
        "Say in each condition and version",
        "At 0 all members have an equal say, and at 1 one member decides everything.",
        result.by_condition,
        shown if len(result.by_condition) > 1 else [],
    )


def _criteria(result: RolesResult) -> Table:
    return Table(
        "criteria",
        "The criteria",
        "How each correlates with the overall rating, and whether members had an equal say on it.",
        result.criteria,
        [
            Column("criterion", "Criterion"),
            Column("people_with_overall", "r among people", ".2f"),
            Column("groups_with_overall", "r among groups", ".2f"),
            *_CONCENTRATION,
            HOLM_P,
        ],
    )


def _conflicts(result: RolesResult) -> Table:
    return Table(
        "conflicts",
        "Conflicts between members and their groups",
        f"In a conflict, only one side rates an item above {result.options.liked_above:g}.",
        result.conflicts,
        [
            Column("basis", "Ratings"),
            Column("share_of_members", "Members with one", ".0%"),
            Column("compared", "Ratings compared", ",.0f"),
            Column("share_of_ratings", "In conflict", ".0%"),
            *interval_columns(".0%"),
        ],
    )


def _strategies(result: RolesResult) -> Table:
    return Table(
        "strategies",
        "Recommendation strategies",
        "With all members, or without the followers by similarity or by conflicts. The change is "
        "from all members, or from leaving out as many by lot. Below zero is better.",
        result.strategies,
        [
            Column("strategy", "Strategy"),
            Column("members", "Members"),
            Column("mae", "Mean absolute error", ".3f"),
            Column("change", "Change", "+.3f"),
            *interval_columns("+.3f", "change_"),
            Column("versus_lot", "Against lot", "+.3f"),
            HOLM_P,
        ],
    )


def _trait_tests(result: RolesResult) -> Table:
    return Table(
        "trait_tests",
        "Differences in traits",
        "The first category's mean minus the second's, within conditions and versions.",
        result.trait_tests,
        [
            *named_columns(["by", "trait", "first", "second"]),
            Column("difference", "Difference", "+.2f"),
            *interval_columns("+.2f"),
            HOLM_P,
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
