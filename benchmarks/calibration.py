"""Print how often each finding is a false alarm, and how often each 95% interval covers.

    python benchmarks/calibration.py [ANALYSIS ...] [--studies N] [--scenario TEXT]

The simulated studies are in tests/analysis/calibration. The output is the tables of
docs/reference/calibration.md.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.analysis.calibration.harness import ANALYSES, Row, measure, module_of


def print_table(rows: list[Row]) -> None:
    """A line for each claim or interval, and a column for each scenario."""
    scenarios = list(dict.fromkeys(row.scenario for row in rows))
    lines: dict[str, dict[str, str]] = {}
    for row in rows:
        cell = f"{100 * row.rate:.1f} ± {100 * row.standard_error:.1f}"
        if row.is_too_high:
            cell = f"**{cell}**"
        lines.setdefault(f"{row.measure.capitalize()}: {row.subject}", {})[row.scenario] = cell
    lines = dict(sorted(lines.items(), key=lambda line: line[0].startswith("Coverage")))
    lines["Studies"] = {
        name: f"{max(row.studies for row in rows if row.scenario == name):,}" for name in scenarios
    }
    print("| % |", " | ".join(scenarios), "|")
    print("|---" * (1 + len(scenarios)) + "|")
    for label, cells in lines.items():
        print(f"| {label} |", " | ".join(cells.get(name, "") for name in scenarios), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("analyses", nargs="*", metavar="ANALYSIS", help=", ".join(ANALYSES))
    parser.add_argument("--studies", type=int, help="for each scenario, in place of its own number")
    parser.add_argument("--scenario", default="", help="only those whose name holds this text")
    arguments = parser.parse_args()
    for unknown in set(arguments.analyses) - set(ANALYSES):
        parser.error(f"{unknown} is not one of {', '.join(ANALYSES)}")
    for analysis in arguments.analyses or ANALYSES:
        rows = [
            row
            for scenario in module_of(analysis).SCENARIOS
            if arguments.scenario in scenario.name
            for row in measure(analysis, scenario, arguments.studies or scenario.full)
        ]
        print(f"\n## {analysis}\n")
        print_table(rows)


if __name__ == "__main__":
    main()
