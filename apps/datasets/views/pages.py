"""The list of datasets and the page of one."""

from django.http import HttpResponse
from django.shortcuts import render

from apps.accounts.access import Request, fetch, member
from apps.datasets.models import Dataset


@member
def index(request: Request) -> HttpResponse:
    return render(request, "base.html")


@member
def detail(request: Request, pk: int, number: int | None = None) -> HttpResponse:
    return render(request, "base.html", {"dataset": fetch(request, Dataset, pk)})
