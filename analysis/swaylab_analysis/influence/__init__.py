"""Who influences whom in a team, and how well models forecast it (Askarisichani et al.).

result = analyze(load("export"))
result.forecast_errors
"""

from swaylab_analysis.catalog.influence import InfluenceOptions
from swaylab_analysis.influence.analysis import analyze
from swaylab_analysis.influence.dataset import Dataset, load
from swaylab_analysis.influence.result import InfluenceResult

__all__ = ["Dataset", "InfluenceOptions", "InfluenceResult", "analyze", "load"]
