"""Time `simulate voices` with its other options at their defaults.

python benchmarks/voices.py [SEEDS ...]
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from stopwatch import timed

from swaylab_analysis.voices import VoicesOptions
from swaylab_analysis.voices.command import run


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the four-voices simulation.")
    parser.add_argument("seeds", type=int, nargs="*", default=[1, 10])
    for seeds in parser.parse_args().seeds:
        with tempfile.TemporaryDirectory() as name:
            timed(f"Seeds: {seeds}", partial(run, Path(name), VoicesOptions(seeds=seeds)))


if __name__ == "__main__":
    main()
