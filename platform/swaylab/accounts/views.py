from django.contrib import auth
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from swaylab.accounts.access import is_staff
from swaylab.accounts.links import SignInTokens


@never_cache
@require_GET
def sign_in(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    if SignInTokens().check_token(user, token):
        auth.login(request, user)
    elif not is_staff(request.user):
        context = {
            "heading": "This sign-in link no longer works",
            "text": "A link works once, within a day. Run “swaylab signin” for a new one.",
        }
        return render(request, "notice.html", context, status=403)
    return redirect("home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("home")
