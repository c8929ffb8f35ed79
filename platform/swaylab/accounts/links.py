"""Sign-in links. Whoever can run commands on the server can make one; it works once."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse


class SignInTokens(PasswordResetTokenGenerator):
    key_salt = "swaylab.sign-in"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        # Signing in changes last_login, which spends the link. Django's own drops the microseconds.
        return f"{user.pk}:{user.last_login}:{timestamp}"


def sign_in_path(username: str) -> str:
    """A new user becomes an administrator. One who came by invitation keeps their roles."""
    user, _ = User.objects.get_or_create(
        username=username, defaults={"is_superuser": True, "password": "!"}
    )
    return reverse("sign-in-link", args=[user.pk, SignInTokens().make_token(user)])
