from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.apps import AppConfig

from swaylab import plugins
from swaylab.analyses import Analysis

if TYPE_CHECKING:
    from swaylab.jobs.tools import Tool
    from swaylab.studies.models import Study


class AnalysisConfig(AppConfig):
    name = "swaylab_analysis.web"
    label = "analysis"

    def tools(self, study: "Study | None") -> "Iterator[Tool]":
        from swaylab.jobs.tools import Tool  # Needs models, which are not loaded before apps are.

        for group in ("analyses", "plans" if study else "simulations"):
            for kind in sorted(plugins.registered(group).names):
                analysis: Analysis = plugins.load(group, kind)
                is_analysis = group == "analyses"
                fits = (
                    kind in study.design.rules.analyses or analysis.for_every_game
                    if study
                    else analysis.inputs
                )
                if fits or not is_analysis:
                    yield Tool(
                        group,
                        kind,
                        analysis.title,
                        analysis.summary,
                        analysis.options,
                        inputs=analysis.inputs if is_analysis else "",
                        reads_data=is_analysis,
                    )
