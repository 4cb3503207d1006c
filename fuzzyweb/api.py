"""The REST API's root. An app joins it by defining `router` in its own `api` module."""

from importlib import import_module
from typing import Any

from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import module_has_submodule
from ninja import NinjaAPI
from ninja.security import HttpBearer

from apps.accounts.models import ApiToken
from apps.core.access import public
from apps.core.viewer import Viewer
from fuzzyweb.engine.errors import InputError


class PersonalToken(HttpBearer):
    def authenticate(self, request: Any, token: str) -> ApiToken | None:
        found = ApiToken.matching(token).filter(user__is_active=True).select_related("user").first()
        if found:
            request.user = found.user
            request.viewer = Viewer.of(found.user)
            found.note_use()
        return found


api = NinjaAPI(
    title="fuzzyweb",
    version="1",
    description="Make a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    urls_namespace="api",
    auth=PersonalToken(),
    docs_decorator=public,
)


@api.exception_handler(InputError)
def bad_input(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=422)


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=403)


for app in reversed(list(apps.get_app_configs())):
    if app.name.startswith("apps.") and module_has_submodule(app.module, "api"):
        api.add_router("", import_module(f"{app.name}.api").router)
