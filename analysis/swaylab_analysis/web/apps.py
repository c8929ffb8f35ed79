from django.apps import AppConfig


class AnalysisConfig(AppConfig):
    name = "swaylab_analysis.web"
    label = "analysis"
    study_panel = "analysis/panels.html"
