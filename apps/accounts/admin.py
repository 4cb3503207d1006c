"""People in Django's admin."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.http import HttpRequest

from apps.core.forms import FreshForm
from apps.core.owned_admin import FreshAdmin

admin.site.unregister([User, Group])


class PersonForm(FreshForm, UserChangeForm):
    pass


@admin.register(User)
class PersonAdmin(FreshAdmin, auth_admin.UserAdmin):
    """There are two roles, so Django's groups and permissions are left out."""

    form = PersonForm
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_staff", "last_login", "date_joined"]}),
    ]
    readonly_fields = ["last_login", "date_joined"]
    list_display = ["username", "first_name", "last_name", "is_staff", "is_active", "last_login"]
    list_filter = ["is_staff", "is_active"]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Staff cannot lock themselves out."""
        return [*self.readonly_fields, *(["is_active", "is_staff"] if obj == request.user else [])]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != request.user and super().has_delete_permission(request, obj)
