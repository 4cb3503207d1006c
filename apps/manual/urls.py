"""Addresses of the manual."""

from django.urls import path

from apps.manual import views

app_name = "manual"
urlpatterns = [path("", views.page, name="start"), path("<path:file>", views.page, name="page")]
