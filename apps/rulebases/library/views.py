"""The team's rule bases, and new ones: from a file, or with no rules yet."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from apps.core.access import Request, member
from apps.core.lists import owned_page
from apps.rulebases.library.forms import USABLE_DATASETS, EmptyModelForm, ListFilter, ModelUpload
from apps.rulebases.library.uploading import store_upload
from apps.rulebases.models import SEARCHED
from fuzzyweb.engine import InputError


@member
def index(request: Request) -> HttpResponse:
    form = ListFilter(request.GET)
    page = owned_page(request, form.rows(), *SEARCHED)
    return render(request, "rulebases/library/list.html", {"page": page, "form": form})


@member
def upload(request: Request) -> HttpResponse:
    form = ModelUpload(request.POST, request.FILES) if request.method == "POST" else ModelUpload()
    if form.is_valid():
        try:
            models, refusals = store_upload(**form.cleaned_data, owner=request.user)
        except InputError as error:
            form.add_error("file", str(error))
        else:
            for refusal in refusals:
                messages.warning(request, refusal)
            if len(models) == 1:
                return redirect(models[0])
            messages.success(request, f"The system gave {len(models)} models, one for each output.")
            return redirect("rulebases:list")
    return render(request, "rulebases/library/upload.html", {"form": form})


@member
def start(request: Request) -> HttpResponse:
    """`?dataset=ID` chooses the dataset beforehand."""
    form = EmptyModelForm(request.POST or None, initial={"dataset": request.GET.get("dataset")})
    if form.is_valid():
        try:
            stored = form.model(request.user)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            stored.save()
            return redirect(stored)
    context = {"form": form, "has_datasets": USABLE_DATASETS.exists()}
    return render(request, "rulebases/library/start.html", context)
