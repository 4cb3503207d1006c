"""What the admin offers for every kind of owned work."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.core.forms import FreshForm
from apps.core.search import search


class FreshAdmin(admin.ModelAdmin):
    form = FreshForm

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        hidden = [(None, {"fields": ["seen"], "classes": ["hidden"]})] if obj else []
        return [*super().get_fieldsets(request, obj), *hidden]


class OwnedAdmin(FreshAdmin):
    actions = ["archive", "restore"]
    ordering = ["-created"]

    @admin.action(description="Archive selected %(verbose_name_plural)s", permissions=["change"])
    def archive(self, request: HttpRequest, rows: QuerySet) -> None:
        self.message_user(request, f"Archived {rows.update(archived=True)}.")

    @admin.action(description="Restore selected %(verbose_name_plural)s", permissions=["change"])
    def restore(self, request: HttpRequest, rows: QuerySet) -> None:
        self.message_user(request, f"Restored {rows.update(archived=False)}.")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet, search_term: str
    ) -> tuple[QuerySet, bool]:
        may_have_duplicates = False
        return search(queryset, search_term, self.get_search_fields(request)), may_have_duplicates

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for thing in queryset:
            thing.delete()  # which takes its belongings with it
