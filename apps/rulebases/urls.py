"""Addresses of the pages."""

from django.urls import path

from apps.rulebases.views import reading

app_name = "rulebases"
urlpatterns = [
    path("", reading.index, name="list"),
    path("<int:pk>/", reading.detail, name="detail"),
]
