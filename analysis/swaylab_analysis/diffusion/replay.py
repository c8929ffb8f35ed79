"""Algorithm 1: see the first part of each cascade and simulate the rest, in two modes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import log_expit

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.diffusion.em import Evidence, Likelihood
from swaylab_analysis.diffusion.histories import NOT_AT_RISK, Histories, cascade_histories
from swaylab_analysis.diffusion.models import Mixture, posterior
from swaylab_analysis.diffusion.network import Network
from swaylab_analysis.diffusion.selection import Candidate, Split
from swaylab_analysis.diffusion.spread import World, band, spread
from swaylab_analysis.diffusion.timelines import Timeline
from swaylab_analysis.registry.diffusion import DiffusionOptions
from swaylab_analysis.resampling import ratio_of_sums

_OUTCOMES = ["cascade", "model", "known", "observed", "simulated", "low", "high", "hits"]


@dataclass(frozen=True, eq=False)
class Replays:
    cascade_forecasts: pd.DataFrame
    cascade_trajectories: pd.DataFrame
    trajectories: pd.DataFrame


def honest_mode(
    network: Network,
    lines: Sequence[Timeline],
    split: Split,
    chosen: Mapping[str, Candidate],
    options: DiffusionOptions,
    progress: Progress,
) -> Replays:
    """Everybody is at risk, adoption is a Bernoulli draw, and each cascade is held out."""
    rng = np.random.default_rng(options.seed)
    picked = _sample(len(lines), options)
    width = max(line.length for line in lines) + 1
    histories = split.folds[0].training.histories
    outcomes = []
    courses = []
    pooled = []
    for name, candidate in chosen.items():
        pairs = zip(split.folds, candidate.mixtures, strict=True)
        beliefs = [fold.training.log_memberships(mixture) for fold, mixture in pairs]
        all_runs = np.zeros((options.runs, width))
        all_seen = np.zeros(width)
        for place, number in enumerate(picked, 1):
            line = lines[number]
            task = f"Simulating {name}, cascade {place} of {len(picked)}"
            known = line.known(options.observed)
            mixture, memberships = _held_out_classes(split, candidate, beliefs, number, known)
            start = line.users[line.steps <= known], line.users[line.steps < known]
            world = World(
                network.followers,
                mixture,
                memberships,
                *start,
                elapsed=known,
                seeds=line.users[line.steps == 0],
                following=int(histories.following[histories.paths[number, 0]]),
            )
            runs = spread(
                world, line.length - known, options.runs, rng, progress=progress, task=task
            )
            later = line.users[line.steps > known]
            final = band(runs.adopters).iloc[-1]
            hits = runs.final_chance[later].sum()
            outcomes.append((line.name, name, len(start[0]), len(later), *final, hits))
            seen = np.bincount(line.steps, minlength=width).cumsum()
            totals = _whole_course(seen, known, runs.adopters)
            course = _course(totals, seen).head(line.length + 1)
            courses.append(course.assign(cascade=line.name, model=name))
            all_runs = all_runs + totals
            all_seen = all_seen + seen
        pooled.append(_course(all_runs, all_seen).assign(model=name))
    return Replays(
        pd.DataFrame(outcomes, columns=_OUTCOMES),
        pd.concat(courses).set_index(["cascade", "model"]).reset_index(),
        pd.concat(pooled).set_index("model").reset_index(),
    )


def simulation_comparison(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Precision and recall of simulated adopters, and how often the band held the real count."""
    rows = []
    for name, own in forecasts.groupby("model", sort=False):
        inside = own.observed.between(own.low, own.high)
        top = np.column_stack([own.hits, own.hits, inside])
        bottom = np.column_stack([own.simulated, own.observed, np.ones(len(own))])
        ratios = ratio_of_sums(top, bottom, within=(0, 1))
        values = np.column_stack([ratios.estimate, ratios.low, ratios.high]).ravel()
        rows.append((name, own.simulated.sum(), own.observed.sum(), *values))
    measures = ("precision", "recall", "coverage")
    names = [measure + end for measure in measures for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["model", "simulated", "observed", *names])


def paper_mode(
    network: Network,
    lines: Sequence[Timeline],
    chosen: Mapping[str, Candidate],
    options: DiffusionOptions,
    progress: Progress,
) -> Iterator[pd.DataFrame]:
    """Fig. 12: each model's true diffusion rate, as a mean over cascades.

    As in its sections 6.4 and 6.6, the fit is to those who shared in a cascade's first part, and
    only its eventual sharers are at risk after it. The paper has no time term, so this has none.
    Yields nothing if there is nobody to fit to.
    """
    histories = cascade_histories(network, lines, progress, sharers_until=options.observed)
    shared_early = (histories.outcomes == 1).any(axis=1)[histories.paths]
    if not shared_early.any():
        return
    early = Evidence.of(histories, shared_early)
    evidence = Evidence.of(histories)
    rng = np.random.default_rng(options.seed)
    picked = [lines[number] for number in _sample(len(lines), options)]
    for name, candidate in chosen.items():
        progress(f"Fitting {name} in the paper's mode")
        as_printed = replace(candidate.model, timed=False)
        fit = Likelihood(as_printed, early).fit(candidate.classes, options.starts, rng)
        likeliest = evidence.log_memberships(fit.mixture).argmax(axis=1)[evidence.profile]
        rates = np.zeros((options.runs, options.steps + 1))
        head_start = 0.0
        for place, line in enumerate(picked, 1):
            known = line.known(options.observed)
            task = f"The paper's mode of {name}, cascade {place}"
            start = np.flatnonzero(line.steps <= known), np.flatnonzero(line.steps < known)
            among = network.followers[line.users][:, line.users]
            memberships = np.eye(candidate.classes)[likeliest[line.users]]
            world = World(among, fit.mixture, memberships, *start, probit=True)
            runs = spread(world, options.steps, options.runs, rng, progress=progress, task=task)
            rates += runs.adopters / len(line.users) / len(picked)
            head_start += len(start[0]) / len(line.users) / len(picked)
        table = band(rates).reset_index()
        table["with_observed"] = table["mean"] + head_start
        yield table.assign(model=name).set_index("model").reset_index()


def _sample(cascades: int, options: DiffusionOptions) -> list[int]:
    drawn = np.random.default_rng(options.seed).permutation(cascades)
    return sorted(drawn[: options.simulated_cascades].tolist())


def _held_out_classes(
    split: Split, candidate: Candidate, beliefs: Sequence[Floats], cascade: int, known: int
) -> tuple[Mixture, Floats]:
    """Each user takes the classes of the fold that held them out, given the cascade's first part.

    Where people rather than cascades are held out, the folds' classes stand side by side.
    """
    folds = np.flatnonzero(np.bincount(split.fold_of[cascade])).tolist()
    memberships = np.zeros((split.fold_of.shape[1], len(folds), candidate.classes))
    for place, fold in enumerate(folds):
        training = split.folds[fold].training
        users = split.fold_of[cascade] == fold
        path, paths = pd.factorize(training.histories.paths[cascade, users])
        so_far = _log_chance_so_far(training.histories, paths, known, candidate.mixtures[fold])
        memberships[users, place] = posterior(
            beliefs[fold][training.profile[users]] + so_far[path]
        )[0]
    used = [candidate.mixtures[fold] for fold in folds]
    shares, intercepts, slopes = np.hstack([[m.shares, m.intercepts, m.slopes] for m in used])
    baselines = np.concatenate([m.baselines for m in used], axis=-1).repeat(candidate.classes, -1)
    weights = np.concatenate([m.weights for m in used], axis=-1).repeat(candidate.classes, -1)
    mixture = Mixture(candidate.model, shares / len(used), intercepts, slopes, baselines, weights)
    return mixture, memberships.reshape(len(memberships), -1)


def _log_chance_so_far(
    histories: Histories, paths: Integers, known: int, mixture: Mixture
) -> Floats:
    cells, cell = histories.cells
    logits = mixture.logits(cells)[cell[paths, :known]]
    outcomes = histories.outcomes[paths, :known, None]
    by_step = log_expit((2 * outcomes - 1) * logits) * (outcomes != NOT_AT_RISK)
    return np.asarray(by_step.sum(axis=1))


def _whole_course(seen: Integers, known: int, simulated: Integers) -> Integers:
    """What was seen, then each run, held level once a short cascade has ended."""
    padding = (known, len(seen) - known - simulated.shape[1])
    so_far: Integers = np.minimum(seen, seen[known])
    return np.pad(simulated, ((0, 0), padding), mode="edge") + so_far


def _course(runs: Floats | Integers, seen: Floats | Integers) -> pd.DataFrame:
    return band(runs).assign(observed=seen.astype(int)).reset_index()
