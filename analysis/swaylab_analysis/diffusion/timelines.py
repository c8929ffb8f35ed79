"""Cut each cascade into steps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from swaylab_analysis.arrays import Floats, Integers
from swaylab_analysis.diffusion.dataset import Cascades


@dataclass(frozen=True, eq=False)
class Timeline:
    """A cascade's adopters, as places in the network. Step 0 holds its seeds."""

    name: str
    users: Integers
    steps: Integers
    length: int
    late: int = 0
    """Adoptions after the last step, which are not in `users`."""

    def known(self, share: float) -> int:
        """The last step of the cascade's first part. At least one step is left after it."""
        return min(int(share * self.length + 1e-9), self.length - 1)


def timelines(data: Cascades, binning: str, bins: int, width: float | None) -> list[Timeline]:
    """The cascades that went beyond their seeds, who are everybody at the earliest time."""
    places = data.network.users.get_indexer(pd.Index(data.adoptions.user))
    lines = []
    for name, rows in data.adoptions.assign(place=places).groupby("cascade"):
        elapsed = (rows.time - rows.time.min()).to_numpy()
        later = elapsed > 0
        if not later.any():
            continue
        steps = np.zeros(len(rows), np.int64)
        if binning == "equal-count":
            steps[later] = _equal_count(elapsed[later], bins)
            length = int(steps.max())
        else:
            widths = elapsed[later] / (width or elapsed.max() / bins)
            steps[later] = np.ceil(np.round(widths, 9).clip(1, bins + 1))
            length = bins
        seen = steps <= length
        users = rows.place.to_numpy()[seen]
        lines.append(Timeline(str(name), users, steps[seen], length, int((~seen).sum())))
    return lines


def _equal_count(times: Floats, bins: int) -> Integers:
    """Ties share a step and no step is empty, so a small cascade has fewer steps."""
    earlier = np.searchsorted(times, times)
    return 1 + np.unique(earlier * bins // len(times), return_inverse=True)[1]
