"""The whole analysis: checked games in, tables out."""

from dataclasses import dataclass

import pandas as pd

from swaylab.analyses import Progress
from swaylab_analysis.catalog.poi import PoiOptions
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.poi import adoption, comparisons, growth, outcomes
from swaylab_analysis.poi.dataset import SIMULATED, Games
from swaylab_analysis.poi.demographics import demographics_table


@dataclass(frozen=True, eq=False)
class PoiResult:
    """Each table is also the CSV file of the same name. What can't be computed is NaN."""

    games: Games
    options: PoiOptions
    primary_test: comparisons.Anova
    completion: pd.DataFrame
    """condition, started, complete, left_out, timeouts"""
    demographics: pd.DataFrame
    """question, answer, participants, share; no rows without an export's questionnaire"""
    attacks: pd.DataFrame
    """condition, participants, mean, sd, low, high"""
    patterns: pd.DataFrame
    """condition, step, signals"""
    influence_choices: pd.DataFrame
    """condition, provider, estimate, low, high, hits, observations"""
    choice_shares: pd.DataFrame
    """condition, outcome, phase, provider, estimate, low, high, hits, observations"""
    participant_outcomes: pd.DataFrame
    """participant, condition, outcome, phase, provider, value"""
    anova: pd.DataFrame
    """outcome, phase, provider, f, df_between, df_within, p_value, eta_squared, p_holm"""
    pairwise_tests: pd.DataFrame
    """outcome, phase, provider, condition, against, difference, low, high, t, df, p_value,
    p_holm"""
    adoption_by_step: pd.DataFrame
    """measure, condition, step, estimate, low, high, hits, observations"""
    adoption_by_signals: pd.DataFrame
    """measure, condition, signals, estimate, low, high, hits, observations"""
    growth_models: pd.DataFrame
    """condition, model, term, estimate, std_error, low, high, p_value, status"""
    growth_fits: pd.DataFrame
    """condition, model, status, log_likelihood, aic, sd_intercept, sd_time, correlation, singular,
    identified, participants, observations"""
    pattern_effects: pd.DataFrame
    """As growth_models, for the pooled model with an intercept for each pattern."""
    pattern_test: pd.DataFrame
    """chi_squared, df, p_value; no row if the test can't be made"""
    left_out: pd.DataFrame
    """participant, condition, steps, reason"""


def analyze(
    games: Games, options: PoiOptions | None = None, progress: Progress = lambda step: None
) -> PoiResult:
    """Describe and compare the conditions, and fit the growth models. Nothing here is random."""
    options, choices, conditions = options or PoiOptions(), games.choices, games.conditions

    def ordered(table: pd.DataFrame) -> pd.DataFrame:
        rank = pd.Index(conditions).get_indexer(pd.Index(table.condition))
        return table.iloc[rank.argsort(kind="stable")].reset_index(drop=True)

    progress("Comparing the conditions")
    attacks = outcomes.attacks_prevented(choices, options.optimal_attacks, options.other_attacks)
    people, choice_shares = outcomes.choice_tables(choices)
    totals = attacks.assign(outcome="attacks", phase=outcomes.WHOLE_GAME, provider="")
    people = pd.concat([totals[people.columns], people], ignore_index=True)
    shares = comparisons.adoption_shares(choices)
    fits, pooled = growth.fit_all(games, progress)
    progress("Counting adoptions")
    return PoiResult(
        games=games,
        options=options,
        primary_test=comparisons.adoption_test(shares.share, shares.condition),
        completion=_completion(games),
        demographics=demographics_table(games.demographics, choices),
        attacks=ordered(outcomes.attacks_by_condition(attacks)),
        patterns=ordered(adoption.patterns(games)),
        influence_choices=ordered(outcomes.influence_choices(choices)),
        choice_shares=ordered(choice_shares),
        participant_outcomes=people,
        anova=comparisons.anova_table(people),
        pairwise_tests=comparisons.pairwise_table(people, conditions),
        adoption_by_step=ordered(adoption.by_step(games)),
        adoption_by_signals=ordered(adoption.by_signals(games)),
        growth_models=growth.estimates_table(fits),
        growth_fits=growth.fits_table(fits + pooled[1:]),
        pattern_effects=growth.estimates_table(pooled[1:]),
        pattern_test=growth.pattern_test(pooled),
        left_out=games.left_out,
    )


def _completion(games: Games) -> pd.DataFrame:
    """Simulated games in a real study never counted as started."""
    choices, lost = games.choices, games.left_out[games.left_out.reason != SIMULATED]
    counts = {
        "complete": choices.groupby("condition").participant.nunique(),
        "left_out": lost.groupby("condition").size(),
        "timeouts": choices.choice.isna().groupby(choices.condition).sum(),
    }
    names = list(dict.fromkeys([*games.conditions, *in_natural_order(lost.condition)]))
    table = pd.DataFrame(counts).reindex(names).fillna(0).astype(int)
    table.insert(0, "started", table.complete + table.left_out)
    return table.rename_axis("condition").reset_index()
