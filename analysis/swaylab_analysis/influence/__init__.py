"""Who influences whom in a team, and how well models forecast it (Askarisichani et al.).

result = analyze(load("export"))
result.forecast_errors
"""

from swaylab_analysis.influence.analysis import InfluenceResult, analyze
from swaylab_analysis.influence.dataset import Dataset, load

__all__ = ["Dataset", "InfluenceResult", "analyze", "load"]
