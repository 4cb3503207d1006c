"""The page on which a saved model is checked on new data."""

import datetime

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from apps.core.access import Request, fetch, member, shareable
from apps.core.lists import paginate
from apps.core.models import ShareLink, State
from apps.core.query import whole_number
from apps.datasets.fields import TableField
from apps.rulebases.checks.charts import over_time
from apps.rulebases.checks.display import CheckDisplay, visible_checks
from apps.rulebases.checks.jobs import CheckAttempt, date_of_data
from apps.rulebases.files.forms import ReadingForm
from apps.rulebases.model_page import ModelPage
from apps.rulebases.models import Check, StoredModel
from fuzzyweb.engine import InputError
from fuzzyweb.engine.model.cases import needed_columns

CHECKS_A_PAGE, MOST_PLOTTED, MOST_UNFINISHED = 12, 200, 10


class CheckForm(ReadingForm):
    file = TableField(label="New rows")
    date = forms.DateField(
        label="Date of the data",
        required=False,
        help_text="Leave it empty for today.",
        widget=forms.DateInput({"type": "date"}),
    )

    def clean_date(self) -> datetime.date:
        try:
            return date_of_data(self.cleaned_data["date"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


@shareable
def checks(request: Request, pk: int) -> HttpResponse:
    """`?check=ID` chooses the one that is shown. By default it is that of the newest data."""
    model_page = ModelPage.of(request, pk)
    stored = model_page.stored
    form = CheckForm(request.POST, request.FILES) if request.method == "POST" else CheckForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        day = form.cleaned_data["date"]
        try:
            return redirect(
                CheckAttempt.submit(stored, request.user, file, form.reading(), date=day)
            )
        except InputError as error:
            form.add_error("file", str(error))
    done = visible_checks(stored, request.viewer)
    asked = whole_number(request.GET.get("check"))
    shown = (done.filter(pk=asked).first() if asked else None) or done.first()
    unfinished = stored.checks.exclude(state=State.FINISHED).order_by("-pk")
    return model_page.render(
        "checks/page",
        form=form,
        is_shared=request.viewer.member and _is_shared(stored),
        needed=[] if shown else needed_columns(stored.rule_base),
        check=shown,
        display=shown and shown.result and CheckDisplay(shown.result, stored.rule_base),
        page=paginate(request, done, CHECKS_A_PAGE),
        unfinished=unfinished[:MOST_UNFINISHED] if request.viewer.sees_rows else [],
        charts=over_time(list(done[:MOST_PLOTTED])[::-1]),
    )


def _is_shared(stored: StoredModel) -> bool:
    """Whether a link opens it: its own, or one to the experiment that learned it."""
    run = stored.learning_run
    sharers = [stored, run.experiment] if run else [stored]
    return any(each.share_links.filter(ShareLink.unexpired()).exists() for each in sharers)


@member
def progress(request: Request, pk: int) -> HttpResponse:
    check = fetch(request, Check.objects.defer("document"), pk)
    if check.is_active:
        return render(request, "rulebases/checks/unfinished.html", {"each": check})
    if not request.htmx:
        return redirect(check)
    return HttpResponseClientRedirect(check.get_absolute_url())


@member
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    check = fetch(request, Check.objects.defer("document"), pk, change=True)
    check.delete()
    address = reverse("rulebases:check", args=[check.model_id])
    return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
