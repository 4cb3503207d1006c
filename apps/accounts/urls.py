"""Addresses of the account pages."""

from django.urls import path

from apps.accounts.views import owned

app_name = "accounts"
urlpatterns = [
    path("archive/<slug:kind>/<int:pk>/", owned.archive, {"archived": True}, name="archive"),
    path("restore/<slug:kind>/<int:pk>/", owned.archive, {"archived": False}, name="restore"),
    path("delete/<slug:kind>/<int:pk>/", owned.delete, name="delete"),
]
