"""Growth models of adoption (Eqs. 1 to 4), in each condition and pooled over them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from swaylab.analyses import Progress
from swaylab_analysis.poi.dataset import Games
from swaylab_analysis.poi.mixed import MixedFit, fit_mixed, separated

ALL = "all"
POOLED = "pooled"
# Beyond this SD, in logits, most people adopt always or never, and Laplace's method is far off.
UNSTABLE_SD = 5.0
MIN_PARTICIPANTS = 5

_TERMS = ["intercept", "time", "signals"]
MODELS = {"M0": (2, 0), "M1": (2, 1), "M2": (2, 2), "M3": (3, 2)}
"""How many of the terms have a fixed effect, and how many also vary between participants."""

_ESTIMATES = ["condition", "model", "term", "estimate", "std_error", "low", "high", "p_value"]
_FITS = ["condition", "model", "status", "log_likelihood", "aic", "sd_intercept", "sd_time"]
_FITS += ["correlation", "singular", "identified", "participants", "observations"]


class Status(StrEnum):
    OK = "ok"
    SINGULAR = "singular"
    UNIDENTIFIED = "unidentified"
    UNSTABLE = "unstable"
    NOT_CONVERGED = "not converged"
    NOT_ESTIMABLE = "not estimable"


@dataclass(frozen=True, eq=False)
class Growth:
    """One model on one set of rows. `fitted` lacks each term that the earlier ones determine."""

    condition: str
    model: str
    terms: Sequence[str]
    fitted: Sequence[str]
    fit: MixedFit | None
    rows: pd.DataFrame

    @property
    def flags(self) -> list[Status]:
        if self.fit is None:
            return [Status.NOT_ESTIMABLE]
        found = {
            Status.UNIDENTIFIED: len(self.fitted) < len(self.terms),
            Status.SINGULAR: self.fit.singular,
            Status.UNSTABLE: self._widest_sd(self.fit) > UNSTABLE_SD,
            Status.NOT_CONVERGED: not self.fit.converged,
        }
        return [flag for flag, applies in found.items() if applies] or [Status.OK]

    @property
    def usable(self) -> bool:
        """Whether conclusions may rest on the terms that were fitted."""
        return set(self.flags) <= {Status.OK, Status.SINGULAR, Status.UNIDENTIFIED}

    def _widest_sd(self, fit: MixedFit) -> float:
        design = np.vander(self.rows.time.unique(), len(fit.covariance), increasing=True)
        return math.sqrt(np.vecdot(design @ fit.covariance, design).max())


def fit_growth(rows: pd.DataFrame, model: str, condition: str = ALL) -> Growth:
    """Fit M0 to M3, or the pooled model, to rows of `Games.with_peers`.

    Each stratum after the first has a level of its own.
    """
    fixed, random = MODELS.get(model, MODELS["M3"])
    design = rows[["time", "signals"]].assign(intercept=1)[_TERMS[:fixed]]
    levels = {f"stratum {s + 1}": rows.stratum == s for s in np.unique(rows.stratum)[1:]}
    design = design.assign(**levels)
    # The signals come last, so that they are the term to go if a stratum determines them.
    ordered = sorted(design.columns, key=lambda term: term == "signals")
    terms = list(design.columns)
    fitted = _independent(design[ordered])
    outcome = rows.adopted.to_numpy(float)
    matrix = design[fitted].to_numpy(float)
    too_little = random and (
        rows.participant.nunique() < MIN_PARTICIPANTS or rows.time.nunique() <= random
    )
    if too_little or "time" not in fitted or separated(outcome, matrix):
        return Growth(condition, model, terms, [], None, rows)
    fit = fit_mixed(outcome, matrix, matrix[:, :random], pd.factorize(rows.participant)[0])
    return Growth(condition, model, terms, fitted, fit, rows)


def fit_all(games: Games, progress: Progress) -> list[Growth]:
    """Each model in each condition, and then the pooled one."""
    by_condition = dict(list(games.with_peers.groupby("condition")))
    rows = {name: by_condition[name] for name in games.conditions if name in by_condition}
    fits = []
    for condition, own in rows.items():
        for model in MODELS:
            progress(f"Fitting {model} to {condition}")
            fits.append(fit_growth(own, model, condition))
    if len(rows) > 1:
        progress("Fitting the pooled model")
        fits.append(fit_growth(pd.concat(rows.values()), POOLED))
    return fits


def estimates_table(fits: Sequence[Growth]) -> pd.DataFrame:
    """Fixed effects with Wald intervals. A term that was not fitted has a row of blanks."""
    rows = []
    for growth in fits:
        fit = growth.fit
        status = ", ".join(growth.flags)
        pairs = zip(fit.estimates, fit.std_errors, strict=True) if fit else ()
        found = dict(zip(growth.fitted, pairs, strict=True))
        for term in growth.terms:
            estimate, error = found.get(term, (math.nan, math.nan))
            margin = ndtri(0.975) * error
            p_value = 2 * ndtr(-abs(estimate / error))
            values = estimate, error, estimate - margin, estimate + margin, p_value
            rows.append((growth.condition, growth.model, term, *values, status))
    return pd.DataFrame(rows, columns=[*_ESTIMATES, "status"])


def fits_table(fits: Sequence[Growth]) -> pd.DataFrame:
    """A row for each fit, with its likelihood and the spread between participants."""
    return pd.DataFrame(map(_summary, fits), columns=_FITS)


def _summary(growth: Growth) -> dict[str, object]:
    row: dict[str, object] = {
        "condition": growth.condition,
        "model": growth.model,
        "status": ", ".join(growth.flags),
        "participants": growth.rows.participant.nunique(),
        "observations": len(growth.rows),
    }
    fit = growth.fit
    if fit is None:
        return row
    spread = np.sqrt(np.diag(fit.covariance))
    size = len(fit.covariance)
    row |= {f"sd_{term}": sd for term, sd in zip(_TERMS, spread, strict=False)}
    if size == 2 and spread.min() > 1e-4:
        row["correlation"] = np.clip(fit.covariance[0, 1] / spread.prod(), -1, 1)
    return row | {
        "log_likelihood": fit.log_likelihood,
        "aic": 2 * (len(growth.fitted) + math.comb(size + 1, 2) - fit.log_likelihood),
        "singular": fit.singular,
        "identified": Status.UNIDENTIFIED not in growth.flags,
    }


def _independent(design: pd.DataFrame) -> list[str]:
    distinct = design.drop_duplicates()
    kept = list[str]()
    for term in design.columns:
        if np.linalg.matrix_rank(distinct[[*kept, term]].to_numpy(float)) > len(kept):
            kept.append(term)
    return kept
