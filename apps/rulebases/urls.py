"""Addresses of the pages."""

app_name = "rulebases"
urlpatterns: list = []
