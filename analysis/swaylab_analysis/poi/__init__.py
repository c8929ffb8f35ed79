"""Whether the pattern of peers' signals, not only their number, sways a choice (Sarkar et al.).

result = analyze(load("export"))
result.growth_models
"""

from swaylab_analysis.poi.analysis import PoiResult, analyze
from swaylab_analysis.poi.comparisons import Anova, adoption_shares, adoption_test
from swaylab_analysis.poi.dataset import Games, load

__all__ = ["Anova", "Games", "PoiResult", "adoption_shares", "adoption_test", "analyze", "load"]
