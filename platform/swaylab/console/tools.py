"""The pages that offer jobs: a study's data, its planning, and analyses without a study."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from swaylab.accounts.access import audit, staff_view, study_view
from swaylab.accounts.models import Role, Token
from swaylab.console.studies import address
from swaylab.documents import packet
from swaylab.exports import tasks as exports
from swaylab.jobs import tools
from swaylab.jobs.tools import Tool
from swaylab.studies.models import Study


def offered(study: Study | None) -> Iterator[Tool]:
    """An app adds tools with a method `tools(study)` on its AppConfig."""
    if study:
        yield exports.TOOL
    for app in apps.get_app_configs():
        yield from app.tools(study) if hasattr(app, "tools") else ()
    if study:
        yield packet.TOOL


def _page(request: HttpRequest, study: Study | None, template: str, **context: Any) -> HttpResponse:
    """Each tool's panel loads itself from the page's own address, with ?tool=TASK-KIND."""
    shown = {f"{tool.task}-{tool.kind}": tool for tool in context.pop("tools")}
    if name := request.GET.get("tool"):
        if name not in shown:
            raise Http404
        return tools.panel(request, study, shown[name])
    return render(request, template, {"study": study, "tools": shown, **context})


@study_view(Role.ANALYST)
def data(request: HttpRequest, study: Study) -> HttpResponse:
    user: Any = request.user
    tokens = study.tokens.all() if vars(request)["owns"] else study.tokens.filter(user=user)
    if "token" in request.POST:
        token, secret = Token.issue(study=study, user=user)
        messages.success(request, f"Copy your token now. It is not shown again:\n{secret}")
        audit(study, user, f"Made {token}")
        return redirect("data", study.slug)
    if "revoke" in request.POST:
        for token in (token for token in tokens if str(token.pk) == request.POST["revoke"]):
            audit(study, user, f"Revoked {token}")
            token.delete()
        return redirect("data", study.slug)
    return _page(
        request,
        study,
        "console/data.html",
        tools=[tool for tool in offered(study) if tool.reads_data],
        tokens=tokens.select_related("user"),
        api=address(request, reverse("api", args=[study.slug, "participants.csv"])),
    )


@study_view(Role.ANALYST)
def plan(request: HttpRequest, study: Study) -> HttpResponse:
    planning = [tool for tool in offered(study) if not tool.reads_data]
    return _page(request, study, "console/plan.html", tools=planning)


@staff_view
def workbench(request: HttpRequest) -> HttpResponse:
    return _page(request, None, "console/workbench.html", tools=offered(None))
