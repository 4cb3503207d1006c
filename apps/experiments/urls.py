"""Addresses of the pages."""

app_name = "experiments"
urlpatterns: list = []
