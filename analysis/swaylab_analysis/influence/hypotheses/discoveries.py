"""Allow for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import false_discovery_control

from swaylab_analysis.arrays import Floats


def benjamini_hochberg(p_values: ArrayLike) -> Floats:
    """Adjusted p-values. A test that could not be made stays NaN and is not counted."""
    adjusted = np.array(p_values, dtype=np.float64)
    made = np.isfinite(adjusted)
    adjusted[made] = false_discovery_control(adjusted[made])
    return adjusted
