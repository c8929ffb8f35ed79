"""Dominators and followers in group decisions (Zheng), and recommendations for groups.

result = analyze(load("export"))
result.roles
"""

from swaylab_analysis.registry.roles import RolesOptions
from swaylab_analysis.roles.analysis import RolesResult, analyze
from swaylab_analysis.roles.dataset import Dataset, load

__all__ = ["Dataset", "RolesOptions", "RolesResult", "analyze", "load"]
