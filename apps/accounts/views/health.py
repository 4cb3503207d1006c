"""The endpoint for load balancers and container health checks."""

from typing import Any

from django.db import DatabaseError, connection
from django.http import JsonResponse
from django.views.decorators.cache import never_cache

from apps.accounts.access import Request, public
from apps.accounts.signals import health_check


@public
@never_cache
def health(request: Request) -> JsonResponse:
    """Fails only without a database: with no worker or broker, pages work and runs wait."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        reports: list[Any] = health_check.send(sender=None)
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    figures = {name: value for _, report in reports for name, value in report.items()}
    return JsonResponse({"database": True, **figures})
