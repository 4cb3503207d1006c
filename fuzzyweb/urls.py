"""Where each app's pages are."""

from django.contrib import admin
from django.urls import include, path

from apps.accounts.views.authentication import admin_sign_in
from apps.core.views import errors
from fuzzyweb.api import api

urlpatterns = [
    path("", include("apps.experiments.urls")),
    path("", include("apps.accounts.urls")),
    path("", include("apps.core.urls")),
    path("", include("apps.operations.urls")),
    path("", include("apps.reports.urls")),
    path("datasets/", include("apps.datasets.urls")),
    path("rule-bases/", include("apps.rulebases.urls")),
    path("manual/", include("apps.manual.urls")),
    path("api/", api.urls),
    path("admin/login/", admin_sign_in),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
