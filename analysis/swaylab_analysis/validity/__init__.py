"""Who came to a study, who was lost, and how far the data of the rest can be trusted.

result = analyze(load("export"))
result.attrition
"""

from swaylab_analysis.registry.validity import ValidityOptions
from swaylab_analysis.validity.analysis import ValidityResult, analyze
from swaylab_analysis.validity.dataset import Dataset, load

__all__ = ["Dataset", "ValidityOptions", "ValidityResult", "analyze", "load"]
