"""The paper's Figs. 3, 5 to 9 and 13, and the first-switch hazard."""

from collections.abc import Iterator

import pandas as pd

from swaylab.analyses import Progress
from swaylab_analysis.ordering import in_natural_order
from swaylab_analysis.poi.analysis import PoiResult
from swaylab_analysis.poi.outcomes import ALONE, WITH_PEERS
from swaylab_analysis.report import Figure, Gallery
from swaylab_analysis.report.intervals import interval_figure
from swaylab_analysis.report.lines import line_figure
from swaylab_analysis.report.palette import ACCENT, MUTED, SEAT_LOOKS, Look

_Looks = dict[str, Look]
_PHASES = {ALONE: Look(MUTED, "s"), WITH_PEERS: Look(ACCENT, "o")}
_BY_STEP = {
    "adoption": ("Adoption by step (Fig. 7)", "Took the influence choice", ""),
    "success_ratio": (
        "Success ratio (Fig. 9)",
        "Took the influence choice",
        "Among those who took it at least once with peers.",
    ),
    "hazard": (
        "First-switch hazard",
        "Switched now",
        "Among those who had not yet taken the influence choice with peers.",
    ),
    "optimal": ("Optimal choices by step", "Took the optimal provider", "Over the whole game."),
}
_BY_SIGNALS = {
    "first_switch_per_step": ("First switches, R(s) (Fig. 8a)", "First switched"),
    "adoption": ("Adoption, Z(s) (Fig. 8b)", "Took the influence choice"),
}


def galleries(result: PoiResult, progress: Progress) -> Iterator[Gallery]:
    """A condition keeps its look throughout. Those beyond the palette are only in the tables."""
    conditions = result.games.conditions
    looks = dict(zip(conditions, SEAT_LOOKS.values(), strict=False))
    by_step = "Bands are 95% intervals. Figure numbers are the paper's."
    if len(looks) < len(conditions):
        by_step += f" Only the first {len(looks)} conditions are drawn."
    parts = {
        "Step by step": (by_step, _steps),
        "By the number of signals": (
            "Where a pattern shows the same number at several steps, this is their mean.",
            _signals,
        ),
        "Choices over a whole phase": ("Lines are 95% intervals.", _phases),
    }
    for title, (introduction, draw) in parts.items():
        figures = []
        for figure in draw(result, looks):
            progress(f"Drew {figure.title}")
            figures.append(figure)
        yield Gallery(title, introduction, figures)


def _steps(result: PoiResult, looks: _Looks) -> Iterator[Figure]:
    names = {"condition": "series", "step": "x", "signals": "estimate"}
    if len(result.patterns):
        rows = result.patterns.rename(columns=names)
        yield line_figure("The patterns (Fig. 3)", rows, looks, ("Step", "Peers who signalled"))
    steps = result.adoption_by_step.rename(columns=names)
    with_peers = result.patterns.rename(columns=names)[["series", "x"]]
    for measure, (title, axis, caption) in _BY_STEP.items():
        rows = steps[steps.measure == measure]
        rows = rows if measure == "optimal" else rows.merge(with_peers)
        if len(rows):
            yield line_figure(title, rows, looks, ("Step", axis), caption, shares=True)


def _signals(result: PoiResult, looks: _Looks) -> Iterator[Figure]:
    table = result.adoption_by_signals
    for measure, (title, axis) in _BY_SIGNALS.items():
        rows = table[table.measure == measure].sort_values("signals", kind="stable")
        if len(rows):
            labels = rows.signals.map(lambda signals: f"s = {signals}")
            rows = rows.assign(label=labels, series=rows.condition)
            yield interval_figure(title, rows, looks, axis, shares=True)


def _phases(result: PoiResult, looks: _Looks) -> Iterator[Figure]:
    shares = result.choice_shares
    for outcome, title in (
        ("influence", "The influence choice"),
        ("optimal", "The optimal choice (Figs. 6a, 13a)"),
    ):
        rows = shares[shares.outcome == outcome]
        if len(rows):
            rows = rows.assign(label=rows.condition, series=rows.phase)
            yield interval_figure(title, rows, _PHASES, "Share of choices", shares=True)
    for phase, number in (ALONE, "13b"), (WITH_PEERS, "6b"):
        rows = shares[(shares.outcome == "provider") & (shares.phase == phase)]
        yield from _by_provider(f"Providers chosen {phase} (Fig. {number})", rows, looks, "choices")
    title = "The influence choice that was drawn (Fig. 5)"
    yield from _by_provider(title, result.influence_choices, looks, "participants")


def _by_provider(title: str, rows: pd.DataFrame, looks: _Looks, of: str) -> Iterator[Figure]:
    if len(rows):
        rows = rows.set_index("provider").loc[in_natural_order(rows.provider)]
        rows = rows.assign(label=rows.index, series=rows.condition)
        yield interval_figure(title, rows, looks, f"Share of {of}", shares=True)
