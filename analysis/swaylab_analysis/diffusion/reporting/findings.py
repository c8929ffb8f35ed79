"""The report's opening sentences, worded from the numbers and no surer than their intervals."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from swaylab_analysis.diffusion.analysis import MIN_ADOPTIONS, MODELS, DiffusionResult
from swaylab_analysis.diffusion.cleaning import Oddity
from swaylab_analysis.diffusion.dataset import Cascades
from swaylab_analysis.diffusion.scenario import Scenario
from swaylab_analysis.diffusion.scoring import SCORE
from swaylab_analysis.diffusion.selection import BASELINES
from swaylab_analysis.report import Finding
from swaylab_analysis.report.wording import count, interval, number

# A gap in log-likelihood per adoption that is only the fits' own tolerance.
_TRIFLE = 1e-4


class _Gap(NamedTuple):
    estimate: float
    low: float
    high: float

    def __str__(self) -> str:
        return number(self.estimate, "+.3f") + interval(self.low, self.high, "+.3f")

    def verdict(self, above: str, below: str, unclear: str) -> str:
        return above if self.low > _TRIFLE else below if self.high < -_TRIFLE else unclear


def findings(result: DiffusionResult) -> Iterator[Finding]:
    """What the data show, and what they are too thin to show."""
    yield from _strangers(result)
    if result.model_differences is None or result.scenario is None:
        yield Finding(
            "There is too little here to fit a model.",
            f"That takes two people and {MIN_ADOPTIONS} adoptions, apart from a cascade's first. "
            f"These data have {count(result.dataset.modelled_adoptions.item(), 'such adoption')}.",
        )
        return
    scores = result.model_comparison.set_index("model")
    best = str(scores.loc[list(MODELS), SCORE].idxmax())
    if result.exposure_range[0] == result.exposure_range[1]:
        yield Finding(
            "The effect of exposure can't be estimated.",
            f"Everybody always saw {count(result.exposure_range[0], 'adopter')}, so the "
            "simulations below say nothing about influence.",
        )
    else:
        yield from _comparisons(result, result.model_differences, best)
    yield _classes(result, best)
    yield from _replays(result, best)
    yield _scenario(result, result.scenario, best)


def _strangers(result: DiffusionResult) -> Iterator[Finding]:
    if isinstance(result.data, Cascades):
        missing, users = (
            result.data.oddities[Oddity.OUTSIDE_GRAPH],
            result.data.adoptions.user.nunique(),
        )
        if missing > users / 2:
            yield Finding(
                "Most users in the cascades are missing from the graph.",
                f"{missing:,} of them have no edge, so they are never exposed and expose nobody. "
                "Check that both tables use the same ids.",
            )


def _comparisons(result: DiffusionResult, gaps: pd.DataFrame, best: str) -> Iterator[Finding]:
    scores = result.model_comparison.set_index("model")[SCORE]

    def gap(model: str, against: str) -> _Gap:
        row = gaps[(gaps.model == model) & (gaps.against == against)].iloc[0]
        return _Gap(row.difference, row.low, row.high)

    def stronger(baseline: str) -> str:
        return str(scores[scores.index.isin([baseline, BASELINES[baseline]])].idxmax())

    null, simple = stronger("null"), stronger("any_exposure")
    held = "cascades" if result.by_cascade else "people"
    # Where a mere "exposed or not" is the better account, it is also the fairer test of exposure.
    leader = str(scores[[best, simple]].idxmax())
    against_null = gap(leader, null)
    yield Finding(
        against_null.verdict(
            "Exposure to peers helped to forecast who adopted.",
            "Exposure to peers made the forecasts worse.",
            "It is unclear whether exposure to peers helps to forecast who adopts.",
        ),
        f"On held-out {held}, the log-likelihood per adoption was {number(scores[leader], '.3f')} "
        f"for {leader} and {number(scores[null], '.3f')} for {null}, which ignores peers. Higher "
        f"is better, and the gap is {against_null}.",
    )
    yield Finding(
        gap(best, simple).verdict(
            "The number of peers mattered, beyond having any.",
            "Asking only whether any peer had adopted did better than counting them.",
            "It is unclear whether counting peers beats asking only whether any has adopted.",
        ),
        f"The paper's models count the peers who have adopted. The better one, {best}, scored "
        f"{gap(best, simple)} against {simple}. They take the log-odds to rise evenly with each "
        "peer; the figure of adoption by exposure shows the real shape.",
    )
    sizes = {len(result.mixtures[name].shares) for name in MODELS}
    unlike = " They also differ in their number of classes." * (len(sizes) > 1)
    yield Finding(
        gap("aem", "bm").verdict(
            "A sudden rise in exposure counted for more than a steady one.",
            "Giving extra weight to a sudden rise in exposure made the forecasts worse.",
            "It is unclear whether a sudden rise in exposure counts for more.",
        ),
        f"The augmented model aem, with σ = {result.mixtures['aem'].model.sigma:g}, scored "
        f"{gap('aem', 'bm')} against the base model bm.{unlike}",
    )


def _classes(result: DiffusionResult, best: str) -> Finding:
    mixture, most = result.mixtures[best], result.options.max_classes
    kinds = [
        f"{share:.1%} of people have an intercept of {number(intercept, '.2f')} and a slope of "
        f"{number(slope, '.2f')}"
        for share, intercept, slope in zip(
            mixture.shares, mixture.intercepts, mixture.slopes, strict=True
        )
    ]
    detail = f"In log-odds of adopting in one step: {'; '.join(kinds)}."
    if most == 1:
        return Finding("Everybody was fitted as one class, as the options asked.", detail)
    if len(kinds) == most:
        detail += " That is the most classes that were tried, and more may do better."
    classes = count(len(kinds), "class", "classes")
    return Finding(f"Held-out data supported {classes} of people in {best}.", detail)


def _replays(result: DiffusionResult, best: str) -> Iterator[Finding]:
    if result.simulation_comparison is None:
        return
    table = result.simulation_comparison.set_index("model")
    own, null = (table.loc[[name]].iloc[0] for name in (best, "null"))

    def share(measure: str, layout: str = ".1%") -> str:
        bounds = interval(own[f"{measure}_low"], own[f"{measure}_high"], layout)
        return number(own[measure], layout) + bounds

    if math.isnan(own.recall):
        return
    detail = (
        f"With everybody at risk after {result.options.observed:.0%} of the steps, {best} "
        f"simulated a mean of {own.simulated:,.0f} further adoptions, against {own.observed:,.0f} "
        f"real ones. Its recall was {share('recall')} and its precision {share('precision')}; null "
        f"had {number(null.recall, '.1%')} and {number(null.precision, '.1%')}."
    )
    if result.by_cascade:
        detail += f" Its 95% band held the real final size in {own.coverage:.0%} of cascades."
    yield Finding(
        f"Simulating the rest of a cascade found {own.recall:.0%} of its real adopters, against "
        f"{null.recall:.0%} when peers were ignored.",
        detail,
    )


def _scenario(result: DiffusionResult, scenario: Scenario, best: str) -> Finding:
    steps, setting, table = result.options.steps, scenario.setting, scenario.trajectories
    ends = table[(table.model == best) & (table.step == steps)]
    seeded, unseeded = ends[ends.seeded].iloc[0], ends[~ends.seeded].iloc[0]
    rule = "Adoption lasts" if scenario.lasting else "All but the seeds choose anew in each step"
    detail = (
        f"This is {best} on {count(len(setting.network.users), 'user')} with "
        f"{count(len(setting.seeds), 'seed')} (not counted), after {count(steps, 'step')}. "
        f"{rule}. The middle 95% of runs gave {seeded.low:.1%} to {seeded.high:.1%} with the "
        f"seeds, and {unseeded.low:.1%} to {unseeded.high:.1%} without."
    )
    most = result.exposure_range[1]
    if beyond := int((setting.network.followee_counts > most).sum()):
        detail += (
            f" Nobody in the data saw more than {count(most, 'adopter')}, so the model may "
            f"extrapolate for the {count(beyond, 'user')} with more peers."
        )
    verb = "had adopted" if scenario.lasting else "were adopting"
    headline = (
        f"Simulated on {setting.name}, {seeded['mean']:.1%} of users {verb} by the end, against "
        f"{unseeded['mean']:.1%} without the seeds."
    )
    return Finding(headline, detail)
