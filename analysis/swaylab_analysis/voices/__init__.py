"""Agents with four voices, and a regulator that learns from them (Mertzani and Pitt).

result = simulate(VoicesOptions(seeds=5, epochs=4000))
result.summary
"""

from swaylab_analysis.registry.voices import VoicesOptions
from swaylab_analysis.voices.simulation import VoicesResult, simulate

__all__ = ["VoicesOptions", "VoicesResult", "simulate"]
