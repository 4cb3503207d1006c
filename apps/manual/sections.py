"""Which section of the manual tells of each page."""

from django import template
from django.http import HttpRequest
from django.urls import reverse

from apps.manual.pages import FIRST_PAGE

register = template.Library()

# By the name of a view, or else by that of its app.
SECTIONS = {
    "accounts": "server.md#manage-people",
    "accounts:tokens": "api.md",
    "core": "models.md#share-a-model",
    "datasets": "files.md",
    "datasets:preview": "files.md#correct-the-reading",
    "datasets:terms": "knowledge.md#define-your-own-terms",
    "datasets:upload_version": "files.md#update-a-dataset",
    "experiments": "comparing.md",
    "experiments:home": "tutorial.md",
    "experiments:new": "choosing.md",
    "experiments:extend": "choosing.md",
    "experiments:detail": "comparing.md#read-the-verdict",
    "operations": "server.md#watch-the-server",
    "rulebases": "models.md#question-a-model",
    "rulebases:list": "models.md",
    "rulebases:detail": "models.md#read-a-rule",
    "rulebases:case": "models.md#the-reasons-for-an-answer",
    "rulebases:start": "models.md#edit-a-model-or-write-one",
    "rulebases:new_system": "models.md#write-a-controller-from-nothing",
    "rulebases:upload": "importing.md",
    "rulebases:attach": "importing.md#score-it-on-data",
    "rulebases:use": "exports.md",
    "rulebases:batch": "models.md#predict-for-a-file",
    "rulebases:check": "deciding.md#check-a-model-on-new-data",
    "rulebases:threshold": "deciding.md#choose-a-threshold",
    "rulebases:new_refit": "refitting.md",
    "rulebases:refit": "refitting.md",
}


@register.simple_tag
def help_url(request: HttpRequest) -> str:
    view = request.resolver_match
    section = view and SECTIONS.get(view.view_name, SECTIONS.get(view.app_name))
    file, mark, anchor = (f"docs/{section}" if section else FIRST_PAGE).partition("#")
    return reverse("manual:page", args=[file]) + mark + anchor
