from django.urls import include, path

from swaylab.accounts import views as accounts
from swaylab.console import creating, studies, tools
from swaylab.demo import views as demo
from swaylab.exports import api
from swaylab.jobs import views as jobs
from swaylab.operations import views as operations
from swaylab.participants import errors, joining
from swaylab.participants import views as participants
from swaylab.privacy import views as privacy

handler400, handler404, handler500 = errors.bad_request, errors.page_not_found, errors.server_error

urlpatterns = [
    path("", demo.home, name="home"),
    path("demo/<slug:game>/", demo.play, name="demo-play"),
    path("s/<slug:slug>/", joining.join, name="join"),
    path("p/<slug:token>/", participants.page, name="participant"),
    path("p/<slug:token>/team/", participants.team, name="team"),
    path("p/<slug:token>/withdraw/", privacy.withdraw, name="withdraw"),
    path("p/<slug:token>/stop-waiting/", privacy.stop_waiting, name="stop-waiting"),
    path("signin/", accounts.sign_in, name="sign-in"),
    path("signin/<int:user_id>/<slug:token>/", accounts.sign_in_by_link, name="sign-in-link"),
    path("signout/", accounts.sign_out, name="sign-out"),
    path("password/", accounts.password, name="password"),
    path("invitation/<slug:secret>/", accounts.accept, name="invitation"),
    path("new/", creating.new, name="new-study"),
    path("analyses/", tools.workbench, name="workbench"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel"),
    path("jobs/<int:job_id>/delete/", jobs.delete, name="delete-run"),
    path("jobs/<int:job_id>/<path:name>", jobs.result, name="result"),
    path("api/<slug:slug>/<str:name>", api.table, name="api"),
    path("health/", operations.health, name="health"),
    path("metrics/", operations.metrics, name="metrics"),
    path("console/", studies.studies, name="studies"),
    path("console/<slug:slug>/", include("swaylab.console.urls")),
]
