"""Signing in and out, by password or by link, and coming in by invitation."""

import time
from datetime import timedelta
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordForm,
    UserCreationForm,
)
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from swaylab.accounts.access import audit, role_in, staff_view
from swaylab.accounts.links import SignInTokens, find_user
from swaylab.accounts.models import Invitation, SignInAttempt, digest

ATTEMPTS, ATTEMPTS_WINDOW = 5, timedelta(minutes=15)
INVITATION_LIFE = timedelta(days=7)


class ThrottledForm(AuthenticationForm):
    """Only real accounts cost a slow hash, so made-up names can't lock anyone out or slow rooms."""

    def clean(self) -> dict[str, Any]:
        name, attempts = self.cleaned_data.get("username", ""), SignInAttempt.objects
        attempts.filter(time__lt=timezone.now() - ATTEMPTS_WINDOW).delete()
        # Stored before the count, so that attempts made at the same instant see each other.
        attempt = attempts.create(account=digest(name.lower()))
        mine = attempts.filter(account=attempt.account)
        if mine.count() > ATTEMPTS:
            attempt.delete()
            raise ValidationError("There have been too many attempts. Wait up to 15 minutes.")
        user = find_user(name)
        if user is None:
            connection.close()
            time.sleep(_hashing_seconds())  # Or the delay would tell which names exist.
            raise self.get_invalid_login_error()
        self.cleaned_data["username"] = user.username
        cleaned = super().clean()
        if self.get_user():
            mine.delete()
        return cleaned


@cache
def _hashing_seconds() -> float:
    start = time.monotonic()
    make_password("any password")
    return time.monotonic() - start


sign_in = LoginView.as_view(form_class=ThrottledForm, template_name="accounts/sign_in.html")


@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if SignInTokens().check_token(user, token):
        auth.login(request, user)
        request.session["came_by_link"] = True
        return redirect("home" if settings.CONFIG.demo else "password")
    if not request.user.is_authenticated:
        return _spent(request, "A link works once, within a day. Run “swaylab signin” for another.")
    return redirect("home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("home")


@staff_view
def password(request: HttpRequest) -> HttpResponse:
    """A sign-in link is the way back for someone who has forgotten theirs."""
    user: Any = request.user
    kind = SetPasswordForm if request.session.get("came_by_link") else PasswordChangeForm
    form = kind(user, request.POST or None)
    if form.is_valid():
        auth.update_session_auth_hash(request, form.save())
        request.session.pop("came_by_link", None)
        messages.success(request, "Your password is set.")
        return redirect("studies")
    context = {
        "heading": f"Set the password of {user}",
        "form": form,
        "action": "Set password",
        "skip": reverse("studies"),
    }
    return render(request, "console/form.html", context)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(created_at__gt=timezone.now() - INVITATION_LIFE)


@never_cache
def accept(request: HttpRequest, secret: str) -> HttpResponse:
    found = open_invitations().filter(digest=digest(secret))
    spent = "An invitation works once, within a week. Ask the study's owner for another."
    if not (invitation := found.first()):
        return _spent(request, spent)
    user: Any = request.user
    study = invitation.study
    if user.is_authenticated and role_in(study, user) >= invitation.role:
        messages.success(request, "You have this role already, so the invitation is still unused.")
        return redirect(study)
    form: UserCreationForm[User] | None = None
    if not user.is_authenticated:
        form = UserCreationForm(request.POST or None)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "accounts/invitation.html", {"invitation": invitation, "form": form})
    newcomer = form.save(commit=False) if form else None  # Hashing is slow, so it holds no lock.
    with transaction.atomic():
        if not found.delete()[0]:
            return _spent(request, spent)
        if newcomer:
            newcomer.save()
        user = newcomer or user
        membership, _ = study.memberships.get_or_create(
            user=user, defaults={"role": invitation.role}
        )
        membership.role = max(membership.role, invitation.role)
        membership.save()
        audit(study, user, f"Accepted an {invitation} from {invitation.user}")
    if newcomer:
        auth.login(request, newcomer)
    return redirect(study)


def _spent(request: HttpRequest, text: str) -> HttpResponse:
    context = {"heading": "This link no longer works", "text": text}
    return render(request, "notice.html", context, status=403)
