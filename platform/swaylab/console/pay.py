"""The ledger's page and its payment files."""

from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from swaylab.accounts.access import audit, study_view
from swaylab.accounts.models import Role
from swaylab.console.studies import attachment
from swaylab.payments import batches
from swaylab.studies.models import Study


@study_view(Role.EXPERIMENTER)
def pay(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        made = batches.export_owed(study)
        for batch in made:
            audit(study, request.user, f"Made payment {batch}")
        messages.success(request, "The new files are below." if made else "Nothing is owed.")
        return redirect("pay", study.slug)
    totals = batches.totals(study)
    files = study.batches.annotate(
        cents=Sum("payments__cents"), people=Count("payments__participant", distinct=True)
    )
    context = {
        "study": study,
        "currency": study.design.pay.currency,
        "totals": totals,
        "owed": any(row["owed"] for row in totals),
        "hourly": batches.median_hourly_cents(study),
        "batches": files.order_by("-number"),
    }
    return render(request, "console/pay.html", context)


@study_view(Role.EXPERIMENTER)
def batch(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    batch = get_object_or_404(study.batches, number=number)
    if request.method == "POST":
        batch.paid_at = timezone.now() if request.POST.get("paid") == "yes" else None
        batch.save(update_fields=["paid_at"])
        audit(
            study,
            request.user,
            f"Marked payment {batch} as {'paid' if batch.paid_at else 'not paid'}",
        )
        return redirect("pay", study.slug)
    audit(study, request.user, f"Downloaded payment {batch}")
    name = f"{study.slug}-{'approve' if batch.is_approval else 'pay'}-{number}.csv"
    return attachment(name, batches.batch_file(batch))
