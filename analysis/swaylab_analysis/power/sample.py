"""What a game's primary outcome makes of one simulated study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from swaylab_analysis.arrays import Integers, Mask

Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Sample:
    """The observations that the report would test, without those that it would leave out."""

    units: Integers
    """For each observation its room's number, or in a drop-in game its participant's."""
    p_value: Callable[[Mask], float]
    """The test on only some of the observations. NaN if they allow none."""
    measures: Mapping[str, float]
    """The effect in the outcome's own units, by name, so that a reader can judge its size."""
