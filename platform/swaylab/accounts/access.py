from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import user_passes_test
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache

from swaylab.studies.models import Study

View = Callable[..., HttpResponseBase]


def is_staff(user: Any) -> bool:
    return bool(user.is_active and user.is_staff)


def staff_view(view: View) -> View:
    return never_cache(user_passes_test(is_staff, redirect_field_name=None)(view))


def study_view(view: View) -> View:
    """Guard a staff page, and hand it the study that its URL names."""

    @wraps(view)
    def with_study(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(Study, slug=slug), **kwargs)

    return staff_view(with_study)
