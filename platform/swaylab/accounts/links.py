"""Sign-in links. Whoever can run commands on the server can make one; it works once."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse

from swaylab.accounts.models import Invitation, Token
from swaylab.errors import UserError


class SignInTokens(PasswordResetTokenGenerator):
    key_salt = "swaylab.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes last_login, which spends the link. Django's own drops the microseconds.
        return f"{user.pk}:{user.last_login}:{timestamp}"


def find_user(name: str) -> User | None:
    """Names differ by more than their case, but for some that release 0.1 made."""
    namesakes = User.objects.filter(username__iexact=name).order_by("pk")
    return namesakes.filter(username=name).first() or namesakes.first()


def sign_in_path(name: str, create: bool = False) -> str:
    """A user who is created here, as the first one is without asking, is an administrator."""
    user = find_user(name)
    if user is None:
        if not create and User.objects.exists():
            raise UserError(
                f"There is no user “{name}”. To make an administrator of every study, add --create."
            )
        user = User.objects.create(username=name, is_superuser=True, password="!")
    return reverse("sign-in-link", args=[user.pk, SignInTokens().make_token(user)])


@transaction.atomic
def demote(name: str) -> None:
    """Leave an administrator with only the roles that studies have given them."""
    user = find_user(name)
    if user is None or not user.is_superuser:
        raise UserError(f"There is no administrator “{name}”.")
    user.is_superuser = False
    user.save(update_fields=["is_superuser"])
    Token.objects.filter(user=user).exclude(study__memberships__user=user).delete()
    Invitation.objects.filter(user=user).delete()
