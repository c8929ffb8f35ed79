from django.urls import path

from swaylab_analysis.web import views

urlpatterns = [
    path("console/<slug:slug>/analyses/<slug:kind>/", views.panel, name="analysis"),
    path("console/<slug:slug>/reports/<int:job_id>/", views.report, name="report"),
    path("console/<slug:slug>/reports/<int:job_id>/tables/", views.tables, name="report-tables"),
]
