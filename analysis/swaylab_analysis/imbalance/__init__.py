"""How the camps of a post vote on its replies (Social Protocols), and whether minds change.

result = analyze(load("export"))
result.movers
"""

from swaylab_analysis.imbalance.analysis import ImbalanceResult, analyze
from swaylab_analysis.imbalance.dataset import Dataset, load
from swaylab_analysis.imbalance.inference import RateTest, compare_rates
from swaylab_analysis.imbalance.revotes import primary_test
from swaylab_analysis.registry.imbalance import ImbalanceOptions

__all__ = [
    "Dataset",
    "ImbalanceOptions",
    "ImbalanceResult",
    "RateTest",
    "analyze",
    "compare_rates",
    "load",
    "primary_test",
]
