"""CPU time, the longest wait for progress, and peak memory, for benchmarks of analyses."""

import itertools
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

from swaylab.analyses import Progress


def timed(name: str, work: Callable[[Progress], Any]) -> Any:
    """Prints one line. The peak is the whole process's so far, so run the small input first."""
    marks = [time.process_time()]
    result = work(lambda step: marks.append(time.process_time()))
    marks.append(time.process_time())
    silence = max(end - start for start, end in itertools.pairwise(marks))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6
    print(
        f"  {name:<14}{marks[-1] - marks[0]:7.2f} s CPU, silent for {silence:.1f} s at most, "
        f"peak {megabytes:,.0f} MB"
    )
    return result
