"""Who may see and do what, and the record of what they did."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from swaylab.accounts.models import Role
from swaylab.errors import UserError
from swaylab.studies.models import Study

View = Callable[..., HttpResponseBase]
COMMAND_LINE = "the command line"


def studies_of(user: Any) -> QuerySet[Study]:
    """Administrators, who come in by `swaylab signin`, own every study."""
    studies = Study.objects.select_related("latest")
    return studies if user.is_superuser else studies.filter(memberships__user=user)


def role_in(study: Study, user: Any) -> int:
    """0 for none."""
    if user.is_superuser:
        return Role.OWNER
    return study.memberships.filter(user=user).values_list("role", flat=True).first() or 0


def audit(study: Study, who: object, what: str) -> None:
    study.audit.create(who=str(who), what=what)


def staff_view(view: View) -> View:
    return never_cache(login_required(view))


def study_view(least: Role) -> Callable[[View], View]:
    """Guard a page, and hand it the study that its URL names. A UserError is shown on top."""

    def guard(view: View) -> View:
        @wraps(view)
        def with_study(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
            study = get_object_or_404(Study.objects.select_related("latest"), slug=slug)
            if not (role := role_in(study, request.user)):
                raise Http404
            if role < least:
                raise PermissionDenied
            vars(request).update(
                role=role, can_run=role >= Role.EXPERIMENTER, owns=role == Role.OWNER
            )
            try:
                return view(request, study, **kwargs)
            except UserError as error:
                messages.error(request, str(error))
                return redirect(request.get_full_path() if request.method == "POST" else study)

        return staff_view(with_study)

    return guard
