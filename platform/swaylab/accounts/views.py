"""Signing in and out, by password or by link, and coming in by invitation."""

from datetime import timedelta
from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.forms import (
    AuthenticationForm,
    PasswordChangeForm,
    SetPasswordForm,
    UserCreationForm,
)
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from swaylab.accounts.access import audit, staff_view
from swaylab.accounts.links import SignInTokens
from swaylab.accounts.models import Invitation, SignInAttempt, digest

ATTEMPTS, ATTEMPTS_WINDOW = 5, timedelta(minutes=15)
ATTEMPTS_PER_MINUTE = 30
"""For all accounts together, since each costs a slow hash on the server that runs rooms."""
INVITATION_LIFE = timedelta(days=7)


class ThrottledForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        now, attempts = timezone.now(), SignInAttempt.objects
        attempts.filter(time__lt=now - ATTEMPTS_WINDOW).delete()
        # Stored before the count, so that attempts made at the same instant see each other.
        attempt = attempts.create(account=digest(self.cleaned_data.get("username", "").lower()))
        mine = attempts.filter(account=attempt.account)
        recent = attempts.filter(time__gt=now - timedelta(minutes=1))
        if mine.count() > ATTEMPTS or recent.count() > ATTEMPTS_PER_MINUTE:
            attempt.delete()
            raise ValidationError("There have been too many attempts. Wait up to 15 minutes.")
        cleaned = super().clean()
        if self.get_user():
            mine.delete()
        return cleaned


sign_in = LoginView.as_view(form_class=ThrottledForm, template_name="accounts/sign_in.html")


@never_cache
@require_GET
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if SignInTokens().check_token(user, token):
        auth.login(request, user)
        request.session["came_by_link"] = True
    elif not request.user.is_authenticated:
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
        messages.success(request, "Your password is set.")
        return redirect("studies")
    context = {"heading": f"Set the password of {user}", "form": form, "action": "Set password"}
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
