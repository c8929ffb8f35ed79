"""The report's tables, and which of their columns the page shows."""

from dataclasses import asdict

import pandas as pd

from swaylab_analysis.imbalance.analysis import ImbalanceResult
from swaylab_analysis.imbalance.inference import MIN_PARTICIPANTS
from swaylab_analysis.imbalance.scores import FALSE_DISCOVERY_RATE, MOVERS_PER_POST
from swaylab_analysis.report import Column, Table
from swaylab_analysis.report.tables import HOLM_P, interval_columns

_RATES = [
    Column("p_u", "Upvoters for it", ".0%"),
    Column("upvoters", "of", ",.0f"),
    Column("p_d", "Downvoters for it", ".0%"),
    Column("downvoters", "of", ",.0f"),
]


def tables(result: ImbalanceResult) -> list[Table]:
    """Every table of the result, those on the page first."""
    test = pd.DataFrame([asdict(result.primary_test)])
    return [
        *_experiment(result),
        *_scores(result),
        Table("pairs", "Every pair's scores, counts, rates, intervals and test", "", result.pairs),
        Table("surface", "The score over p_u and p_d", "", result.surface),
        Table("revotes", "Each first vote and its re-vote", "", result.revotes),
        Table(
            "changes_by_condition", "Changed votes by condition", "", result.changes_by_condition
        ),
        Table("primary_test", "The test of equal rates of change", "", test),
    ]


def _experiment(result: ImbalanceResult) -> list[Table]:
    return [
        Table(
            "changes",
            "Changed votes by ranking and camp",
            "The camp is the first vote. Rates leave out first votes that have no re-vote.",
            result.changes,
            [
                Column("ranking", "Ranking"),
                Column("camp", "Camp"),
                Column("rate", "Changed", ".1%"),
                *interval_columns(".1%"),
                Column("revotes", "Re-votes", ",.0f"),
                Column("first_votes", "First votes", ",.0f"),
                Column("participants", "People", ",.0f"),
            ],
        ),
        Table(
            "contrasts",
            "Each ranking against the baseline",
            "The difference in the share of changed votes, within forums and versions.",
            result.contrasts,
            [
                Column("ranking", "Ranking"),
                Column("baseline", "Baseline"),
                Column("difference", "Difference", "+.1%"),
                *interval_columns("+.1%"),
                HOLM_P,
            ],
        ),
        Table(
            "informed",
            "Informed and uninformed votes on each reply's parent",
            "The share of upvotes after seeing the reply, and before or without seeing it. The "
            "difference is between people who were otherwise alike, and the clearest come first.",
            result.informed,
            [
                _text(result, "reply", "Reply"),
                Column("informed", "After", ".0%"),
                Column("informed_votes", "of", ",.0f"),
                Column("uninformed", "Before", ".0%"),
                Column("uninformed_votes", "of", ",.0f"),
                Column("relative_entropy", "Bits", ".3f"),
                Column("difference", "Difference", "+.0%"),
                HOLM_P,
            ],
        ),
    ]


def _scores(result: ImbalanceResult) -> list[Table]:
    pair = [_text(result, "post", "Post"), _text(result, "reply", "Reply")]
    return [
        Table(
            "movers",
            "The replies most likely to move each camp",
            f"Up to {MOVERS_PER_POST} for each post and camp, among replies with "
            f"{MIN_PARTICIPANTS} voters or more from each camp. Appeal is the camp's approval of "
            "the reply, times how much more the other camp likes it.",
            result.movers,
            [*pair, Column("camp", "Camp"), *_RATES, Column("appeal", "Appeal", ".3f")],
        ),
        Table(
            "strongest",
            "The strongest shrunken scores",
            "In bits. The interval is for the difference between the two rates.",
            result.strongest,
            [
                *pair,
                Column("shrunken", "Shrunken", "+.2f"),
                Column("imbalance", "Raw", "+.2f"),
                *_RATES,
                *interval_columns("+.0%", "difference_"),
            ],
        ),
        Table(
            "by_distance",
            "Scores by depth",
            f"Mean sizes, whatever the sign. Camps differ where q is below {FALSE_DISCOVERY_RATE}.",
            result.by_distance,
            [
                Column("distance", "Levels below", ".0f"),
                Column("pairs", "Pairs", ",.0f"),
                Column("voters", "Mean voters", ",.1f"),
                Column("absolute_imbalance", "Raw", ".3f"),
                Column("absolute_shrunken", "Shrunken", ".3f"),
                Column("absolute_difference", "Gap between camps", ".0%"),
                Column("share_differing", "Camps differ", ".0%"),
            ],
        ),
        Table("stability", "Agreement between halves of the voters", "", result.stability),
    ]


def _text(result: ImbalanceResult, column: str, heading: str) -> Column:
    has_text = result.forum.posts.text.str.len().any()
    return Column(f"{column}_text" if has_text else column, heading)
