"""How exposure drives adoption, and how a choice spreads through a network (Sarkar et al.).

result = analyze(load("export"))
result.model_comparison
"""

from swaylab_analysis.diffusion.analysis import DiffusionResult, analyze
from swaylab_analysis.diffusion.dataset import Cascades, from_tables, load
from swaylab_analysis.diffusion.models import Mixture, Model
from swaylab_analysis.diffusion.scenario import Scenario, simulate
from swaylab_analysis.registry.diffusion import DiffusionOptions

__all__ = [
    "Cascades",
    "DiffusionOptions",
    "DiffusionResult",
    "Mixture",
    "Model",
    "Scenario",
    "analyze",
    "from_tables",
    "load",
    "simulate",
]
