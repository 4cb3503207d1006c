"""The report in the REST API."""

from django.http import HttpResponse
from ninja import Query, Router

from apps.core.access import Request
from apps.reports.views import rendered

router = Router(tags=["models"])


@router.get("/models/{int:pk}/report")
def model_report(request: Request, pk: int, by: Query[list[str]] = []) -> HttpResponse:  # noqa: B006
    """One HTML file with the data, validation, comparison, rules, errors, edits and last check.

    `by` names the columns by whose groups the errors are given.
    """
    return rendered(request, pk)
