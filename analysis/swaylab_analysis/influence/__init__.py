"""Who influences whom in a team, and how well models forecast it (Askarisichani et al.).

result = analyze(load("export"))
result.forecast_errors
"""

from swaylab_analysis.clustered import Effect
from swaylab_analysis.influence.analysis import analyze
from swaylab_analysis.influence.dataset import Dataset, from_frames, load
from swaylab_analysis.influence.equilibria import equilibrium, trajectory
from swaylab_analysis.influence.forecaster import Forecaster, train
from swaylab_analysis.influence.hypotheses.primary import expertise_effect
from swaylab_analysis.influence.result import InfluenceResult
from swaylab_analysis.registry.influence import InfluenceOptions

__all__ = [
    "Dataset",
    "Effect",
    "Forecaster",
    "InfluenceOptions",
    "InfluenceResult",
    "analyze",
    "equilibrium",
    "expertise_effect",
    "from_frames",
    "load",
    "train",
    "trajectory",
]
