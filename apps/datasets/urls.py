"""Addresses of the pages."""

app_name = "datasets"
urlpatterns: list = []
