"""Progress from inside a loop, without a line for every turn."""

import math
import time

from swaylab.analyses import Progress

SECONDS_BETWEEN_STEPS = 1


def paced(progress: Progress) -> Progress:
    """Passes on the first step, and then at most one each second."""
    due = -math.inf

    def tell(step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_STEPS
            progress(step)

    return tell
