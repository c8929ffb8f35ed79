from django.urls import include, path

from swaylab import plugins
from swaylab.accounts import views as accounts
from swaylab.console import views as console
from swaylab.demo import views as demo
from swaylab.exports import views as exports
from swaylab.participants import views as participants

urlpatterns = [
    path("", demo.home, name="home"),
    path("demo/play/", demo.play, name="demo-play"),
    path("s/<slug:slug>/", participants.join, name="join"),
    path("p/<slug:token>/", participants.page, name="participant"),
    path("signin/<int:user_id>/<slug:token>/", accounts.sign_in, name="sign-in"),
    path("signout/", accounts.sign_out, name="sign-out"),
    path("console/", console.studies, name="studies"),
    path("console/<slug:slug>/", console.study, name="study"),
    path("console/<slug:slug>/activity/", console.activity, name="activity"),
    path("console/<slug:slug>/open/", console.set_open, name="set-open"),
    path(
        "console/<slug:slug>/rooms/<int:number>/advance/<int:step>/",
        console.advance,
        name="advance",
    ),
    path("console/<slug:slug>/material/<slug:name>/", console.upload, name="upload"),
    path("console/<slug:slug>/export/", exports.panel, name="export"),
    path("console/<slug:slug>/export/<int:job_id>/", exports.download, name="download"),
    *(path("", include(f"{app.value}.urls")) for app in plugins.registered("apps")),
]
