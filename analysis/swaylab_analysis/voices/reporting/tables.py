"""The report's tables, and which of their columns the page shows."""

from swaylab_analysis.report import Column, Table
from swaylab_analysis.report.tables import interval_columns
from swaylab_analysis.voices.simulation import VoicesResult
from swaylab_analysis.voices.tidy import NEAR_BEST, summary_epochs

_RULE = Column("update", "Rule")
_EXPRESSION = Column("mean_expression", "Collective expression", ".2f")
_SPREAD = Column("sd_expression", "SD between agents", ".2f")


def tables(result: VoicesResult) -> list[Table]:
    """Every table of the result, those on the page first."""
    parameters = result.parameters
    return [
        Table(
            "summary",
            "Regulators and attention rules",
            f"Means over the last {summary_epochs(result.options):,} epochs and over the seeds.",
            result.summary,
            [
                Column("regulator", "Regulator"),
                _RULE,
                Column("mean_policy", "Jobs accepted", ".1f"),
                _EXPRESSION,
                *interval_columns(".2f", "expression_"),
                _SPREAD,
            ],
        ),
        Table(
            "comparisons",
            "The trained regulator against each baseline",
            "The DQN's collective expression minus the baseline's; below zero favours the DQN.",
            result.comparisons,
            [
                Column("baseline", "Baseline"),
                _RULE,
                Column("difference", "Difference", "+.2f"),
                *interval_columns(".2f"),
                Column("seeds_lower", "Runs with the DQN lower", ".0f"),
            ],
        ),
        Table(
            "best_policies",
            "The best fixed policies",
            f"A policy is near the best within {NEAR_BEST:.0%} of the way from best to worst.",
            result.best_policies,
            [
                _RULE,
                Column("policy", "Best policy", ".0f"),
                Column("near_best_from", "Near from", ".0f"),
                Column("near_best_to", "to", ".0f"),
                _EXPRESSION,
                _SPREAD,
            ],
        ),
        Table(
            "parameters",
            "Parameters",
            "Inferred means that the paper does not give the default, or not legibly.",
            parameters.assign(inferred=parameters.inferred.map({True: "yes", False: "no"})),
            [
                Column("parameter", "Parameter"),
                Column("value", "Value"),
                Column("inferred", "Inferred"),
                Column("meaning", "Meaning"),
            ],
        ),
        Table("runs", "The summary for each seed", "", result.runs),
        Table("attention", "Attention to each voice after the last epoch", "", result.attention),
        Table("sweep", "Expressions under each fixed policy", "", result.sweep),
        Table("epochs", "Every epoch, averaged over the seeds", "", result.epochs),
        Table("first_run", "Every epoch of the first run", "", result.first_run),
    ]
