"""What a study will take and cost, and what could go wrong, from rehearsals of it.

result = forecast(*find_design("trivia"))
result.runs, find_problems(result)
"""

from swaylab_analysis.forecast.analysis import Forecast, forecast
from swaylab_analysis.forecast.problems import Problem, find_problems
from swaylab_analysis.registry.forecast import ForecastOptions

__all__ = ["Forecast", "ForecastOptions", "Problem", "find_problems", "forecast"]
