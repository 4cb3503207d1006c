"""Addresses of the pages."""

from django.urls import include, path

from apps.rulebases.views import editing, library, questioning, reading, table, using

edits = [
    path("rules/new/", editing.new_rule, name="new_rule"),
    path("rules/<int:index>/", editing.rule, name="edit_rule"),
    path("rules/<int:index>/on/", editing.switch, {"enabled": True}, name="switch_on"),
    path("rules/<int:index>/off/", editing.switch, {"enabled": False}, name="switch_off"),
    path("terms/<int:index>/", editing.terms, name="edit_terms"),
    path("terms/output/", editing.terms, name="edit_output"),
    path("threshold/", editing.threshold, name="threshold"),
    path("undo/", editing.undo, {"everything": False}, name="undo"),
    path("discard/", editing.undo, {"everything": True}, name="discard"),
    path("save/", editing.save, name="save"),
    path("train/", editing.train, name="train"),
]

app_name = "rulebases"
urlpatterns = [
    path("", library.index, name="list"),
    path("upload/", library.upload, name="upload"),
    path("<int:pk>/", reading.detail, name="detail"),
    path("<int:pk>/table/", table.table, name="table"),
    path("<int:pk>/case/", questioning.case, name="case"),
    path("<int:pk>/terms/", reading.terms, name="terms"),
    path("<int:pk>/response/", questioning.response, name="response"),
    path("<int:pk>/errors/", questioning.errors, name="errors"),
    path("<int:pk>/network/", reading.network, name="network"),
    path("<int:pk>/use/", using.use, name="use"),
    path("<int:pk>/export/<slug:format>/", using.export, name="export"),
    path("<int:pk>/edit/", include(edits)),
    path("predictions/<int:pk>/", using.batch, name="batch"),
    path("predictions/<int:pk>/download/", using.download, name="download"),
]
