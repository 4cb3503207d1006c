"""The report as one HTML file, with its styles inside and no script, link or picture to fetch."""

import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString

from apps.core.access import Request, shareable
from apps.reports.report import Report
from apps.rulebases.checks.display import CheckDisplay
from apps.rulebases.downloads import stem
from apps.rulebases.reading.rule_table import rule_table

STYLESHEETS = ("app.css", "rulebases.css", "rulebases.checks.css", "report.css")


@cache
def _styles() -> SafeString:
    """The report is always light, and browsers from before 2024 do not know `light-dark`."""
    styles = "\n".join(Path(finders.find(name) or name).read_text("utf-8") for name in STYLESHEETS)
    return SafeString(re.sub(r"light-dark\((#\w+), #\w+\)", r"\1", styles))


@shareable
def report(request: Request, pk: int) -> HttpResponse:
    return rendered(request, pk)


def rendered(request: Request, pk: int) -> HttpResponse:
    found = Report.of(request, pk)
    model, check = found.model, next(iter(found.checks), None)
    context = {
        **(rule_table(found, range(len(model.rules)), lists_all=True) if found.draws_rules else {}),
        "report": found,
        "styles": _styles(),
        "check": check,
        "display": check and check.result and CheckDisplay(check.result, model),
    }
    response = HttpResponse(found.html("reports/report.html", context))
    name = f"{stem(found.stored)}-report.html"
    response["Content-Disposition"] = content_disposition_header(False, name) or ""
    return response
