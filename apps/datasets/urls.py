"""Addresses of the pages."""

from django.urls import path

from apps.datasets.views import pages

app_name = "datasets"
urlpatterns = [
    path("", pages.index, name="list"),
    path("upload/", pages.index, name="upload"),
    path("<int:pk>/", pages.detail, name="detail"),
    path("<int:pk>/versions/<int:number>/", pages.detail, name="version"),
]
