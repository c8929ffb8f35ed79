"""The Participants tab: finding people, and the key from their numbers to their recruiter ids."""

import csv
import io

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from swaylab.accounts.access import StudyRequest, audit, study_view
from swaylab.accounts.models import Role
from swaylab.console.studies import attachment
from swaylab.participants import identities
from swaylab.participants.models import Flag, Participant, Status
from swaylab.payments import ledger
from swaylab.studies.models import Phase, Study

PEOPLE_PER_PAGE = 50
SUBSETS = {
    "flagged": ("Flagged", ~Q(flags="")),
    "withheld": ("Pay withheld", ~Q(withheld="")),
    "excluded": ("Excluded", ~Q(excluded="")),
    **{status: (label, Q(status=status)) for status, label in Status.choices},
}


def real_people(study: Study) -> QuerySet[Participant]:
    return study.participants.exclude(phase=Phase.PREVIEW)


@study_view(Role.ANALYST)
def participants(request: StudyRequest, study: Study) -> HttpResponse:
    """A search is posted, so that no recruiter id lands in a browser's history or a proxy's log."""
    can_run, people = request.access.can_run, real_people(study)
    if "release" in request.POST:
        if not can_run:
            raise PermissionDenied
        _release_shared(request, study)
        return redirect("participants", study.slug)
    wanted, shown = request.POST.get("find", "").strip(), request.GET.get("show", "")
    if wanted:
        people = people.filter(pk__in=_matches(study, wanted, by_id=can_run))
        if len(people) == 1:
            return redirect("person", study.slug, people[0].pk)
    elif shown in SUBSETS:
        people = people.filter(SUBSETS[shown][1])
    listed = people.order_by("-pk").prefetch_related("payments")
    page = Paginator(listed, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "study": study,
        "page": page,
        "rows": [(person, ledger.total_of(person)) for person in page],
        "wanted": wanted,
        "shown": shown,
        "subsets": {name: label for name, (label, _) in SUBSETS.items()},
        "held_for_browser": shown == "withheld" and _held_for_browser(study).count(),
    }
    return render(request, "console/participants.html", context)


def _matches(study: Study, wanted: str, by_id: bool) -> list[int]:
    """An id finds someone even after their erasure. An analyst is not to learn who took part."""
    number = wanted.lower().removeprefix("participant").lstrip(" -#")
    found = [int(number)] if number.isdecimal() and len(number) < 16 else []
    if by_id and identities.VALID_ID.fullmatch(wanted):
        spellings = identities.spellings(identities.from_link(wanted))
        found += study.participants.filter(identity__in=spellings).values_list("pk", flat=True)
    return found


def _held_for_browser(study: Study) -> QuerySet[Participant]:
    return real_people(study).filter(withheld=Flag.SAME_BROWSER.label)


@transaction.atomic
def _release_shared(request: HttpRequest, study: Study) -> None:
    """Only as many as the page named, so that nobody who came since is paid unseen."""
    count = request.POST["release"]
    held = _held_for_browser(study).order_by("pk").values_list("pk", flat=True)
    if count != str(len(held)):
        messages.error(request, "The list has changed, so nobody's pay was released. Look again.")
        return
    for number in held:
        audit(study, request.user, f"Released the pay of participant {number}", number)
    _held_for_browser(study).update(withheld="")
    messages.success(request, f"Released the pay of {count} who shared a browser.")


@study_view(Role.OWNER)
def key(request: HttpRequest, study: Study) -> HttpResponse:
    audit(study, request.user, "Downloaded the key from participant numbers to recruiter ids")
    people = real_people(study).exclude(recruiter_id="").exclude(status=Status.WITHDREW)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["participant", "recruiter_id"])
    writer.writerows(people.order_by("pk").values_list("pk", "recruiter_id").iterator())
    return attachment(f"{study.slug}-key.csv", text.getvalue())
