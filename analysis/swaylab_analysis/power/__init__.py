"""How many participants it takes to detect a game's primary effect, by simulation.

result = estimate_power(*find_design("cyberdefense"))
result.curve
"""

from swaylab_analysis.power.analysis import PowerResult, estimate_power
from swaylab_analysis.power.sample import Sample
from swaylab_analysis.registry.power import PowerOptions

__all__ = ["PowerOptions", "PowerResult", "Sample", "estimate_power"]
