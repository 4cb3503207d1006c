"""Rule bases in Django's admin. Their rules are changed only by saving a new version."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.utils.html import format_html

from apps.core.owned_admin import OwnedAdmin
from apps.rulebases.models import SEARCHED, StoredModel
from fuzzyweb.engine.model.explaining.sentences import sentences

MOST_LINES = 50


@admin.register(StoredModel)
class StoredModelAdmin(OwnedAdmin):
    list_display = ["name", "owner", "method", "task", "n_rules", "created", "archived"]
    list_filter = ["archived", "is_fold", "task", "owner"]
    list_select_related = ["owner"]
    search_fields = [*SEARCHED, "owner__username"]
    list_per_page = 50
    show_full_result_count = False
    readonly_fields = ["created", "origin", "method", "task", "dataset", "parent", "preview"]
    fields = ["name", "owner", "archived", *readonly_fields]

    def get_queryset(self, request: Any) -> QuerySet[StoredModel]:
        return super().get_queryset(request).defer("document", "changes")

    def has_add_permission(self, request: Any) -> bool:
        return False

    @admin.display(description="Rules")
    def preview(self, stored: StoredModel) -> str:
        lines = sentences(stored.rule_base)
        shown = lines if len(lines) <= MOST_LINES else [*lines[:MOST_LINES], "…"]
        return format_html("<pre>{}</pre>", "\n".join(shown))
