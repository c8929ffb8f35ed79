"""Who works on a study, and the audit log."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from swaylab.accounts.access import audit, study_view
from swaylab.accounts.models import Invitation, Role
from swaylab.accounts.views import open_invitations
from swaylab.console.studies import address
from swaylab.errors import UserError
from swaylab.studies.models import Study

ENTRIES_PER_PAGE = 50


@study_view(Role.OWNER)
def people(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _change(request, study)
        return redirect("people", study.slug)
    members = study.memberships.filter(user__is_superuser=False)
    context = {
        "study": study,
        "roles": Role.choices,
        "administrators": User.objects.filter(is_superuser=True).order_by("username"),
        "members": members.select_related("user").order_by("-role", "pk"),
        "invitations": open_invitations().filter(study=study).select_related("user"),
        "page": Paginator(study.audit.order_by("-pk"), ENTRIES_PER_PAGE).get_page(
            request.GET.get("page")
        ),
    }
    return render(request, "console/people.html", context)


def _change(request: HttpRequest, study: Study) -> None:
    post, user = request.POST, request.user
    role = {str(role.value): role for role in Role}.get(post.get("role", ""))
    if "invite" in post and role:
        invitation, secret = Invitation.issue(study=study, user=user, role=role)
        link = address(request, reverse("invitation", args=[secret]))
        messages.success(
            request, f"Send this link to your colleague. It works once, for a week:\n{link}"
        )
        audit(study, user, f"Made an {invitation}")
    for invitation in study.invitations.all():
        if str(invitation.pk) == post.get("revoke"):
            invitation.delete()
            audit(study, user, f"Revoked an {invitation}")
    for member in study.memberships.all():
        if str(member.pk) != post.get("member"):
            continue
        if member.user == user:
            raise UserError("Only another owner can change your own role.")
        if member.user.is_superuser:
            raise UserError(f"{member.user} is an administrator, and so owns every study.")
        study.invitations.filter(user=member.user).delete()  # Or they could let themselves back in.
        if role:
            member.role = role
            member.save()
        else:
            member.delete()
            study.tokens.filter(user=member.user).delete()
        audit(study, user, f"Kept {member}" if role else f"Removed {member.user}")
