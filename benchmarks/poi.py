"""Time the growth models, the primary test and `analyze poi` on rehearsed studies.

    python benchmarks/poi.py [--rscript PATH] [PARTICIPANTS ...]

With the path of an Rscript that has lme4 (`micromamba create -p DIR -c conda-forge r-lme4`), glmer
fits the same models in the same run. Times are CPU seconds and leave out starting either language.
"""

import argparse
import io
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from swaylab_analysis.poi import adoption_shares, adoption_test, load
from swaylab_analysis.poi.growth import fit_growth
from swaylab_analysis.registry.poi import ANALYSIS

CONDITIONS, MODELS = ("DC", "EC"), ("M2", "M3")
GLMER = """
suppressMessages(library(lme4))
rows <- read.csv(commandArgs(TRUE)[1])
forms <- c(M2 = "adopted ~ time + (time | participant)",
           M3 = "adopted ~ time + signals + (time | participant)")
for (condition in commandArgs(TRUE)[-1]) for (model in names(forms)) {
  own <- rows[rows$condition == condition, ]
  times <- replicate(3, sum(system.time(
    fit <<- suppressMessages(suppressWarnings(glmer(as.formula(forms[model]), own, binomial)))
  )[1:2]))
  cat(condition, model, median(times), format(logLik(fit)[1], digits = 12), "\\n")
}
"""


def cpu_seconds(work: Callable[[], object], number: int = 1) -> float:
    times = timeit.repeat(work, timer=time.process_time, number=number, repeat=3)
    return statistics.median(times) / number


def time_fits(rows: pd.DataFrame) -> pd.DataFrame:
    results = []
    for condition in CONDITIONS:
        for model in MODELS:
            work = partial(fit_growth, rows[rows.condition == condition], model)
            fit = work().fit
            assert fit is not None
            results.append((condition, model, cpu_seconds(work), fit.log_likelihood))
    return pd.DataFrame(results, columns=["condition", "model", "seconds", "log_likelihood"])


def time_glmer(rscript: str, rows: pd.DataFrame, folder: Path) -> pd.DataFrame:
    rows.to_csv(folder / "rows.csv", index=False)
    (folder / "fit.R").write_text(GLMER)
    command = [rscript, str(folder / "fit.R"), str(folder / "rows.csv"), *CONDITIONS]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    names = ["condition", "model", "glmer_seconds", "glmer_log_likelihood"]
    return pd.read_csv(io.StringIO(printed), sep=r"\s+", names=names)


def measure(participants: int, folder: Path, rscript: str | None) -> None:
    rehearse = ["rehearse", "cyberdefense", f"--participants={participants}", f"--out={folder}"]
    subprocess.run([sys.executable, "-m", "swaylab", *rehearse], check=True, capture_output=True)
    games = load(folder)
    shares = adoption_shares(games.choices)
    test = cpu_seconds(partial(adoption_test, shares.share, shares.condition), number=200)
    report = partial(ANALYSIS.run, folder, folder / "report", ANALYSIS.options(), lambda step: None)
    print(f"{participants:,} participants")
    print(f"  primary test {1000 * test:.2f} ms, whole report {cpu_seconds(report):.2f} s")
    fits = time_fits(games.with_peers)
    if rscript:
        fits = fits.merge(time_glmer(rscript, games.with_peers, folder))
        fits["times_faster"] = fits.glmer_seconds / fits.seconds
    print(fits.round(3).to_string(index=False))


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the analysis of patterns of influence.")
    parser.add_argument("participants", type=int, nargs="*", default=[357, 3570])
    parser.add_argument("--rscript", help="an Rscript that has lme4")
    arguments = parser.parse_args()
    for participants in arguments.participants:
        with tempfile.TemporaryDirectory() as name:
            measure(participants, Path(name) / "study", arguments.rscript)


if __name__ == "__main__":
    main()
