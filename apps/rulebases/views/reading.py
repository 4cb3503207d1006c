"""The list of rule bases, and one rule base."""

from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.access import Request, fetch, member, shareable
from apps.accounts.lists import owned_page
from apps.rulebases.models import StoredModel


@member
def index(request: Request) -> HttpResponse:
    page = owned_page(request, StoredModel.objects.filter(is_fold=False).defer("document"), "name")
    return render(request, "rulebases/list.html", {"page": page})


@shareable
def detail(request: Request, pk: int) -> HttpResponse:
    return render(request, "rulebases/detail.html", {"stored": fetch(request, StoredModel, pk)})
