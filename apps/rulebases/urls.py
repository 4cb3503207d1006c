"""Addresses of the pages."""

from django.urls import include, path

from apps.rulebases.checks import views as checks
from apps.rulebases.editor import views as editor
from apps.rulebases.library import attaching, systems
from apps.rulebases.library import views as library
from apps.rulebases.predictions import views as predictions
from apps.rulebases.reading import views as reading
from apps.rulebases.refitting import views as refitting
from apps.rulebases.what_if import table_views
from apps.rulebases.what_if import views as what_if

edits = [
    path("rules/new/", editor.rule, name="new_rule"),
    path("rules/<int:index>/", editor.rule, name="edit_rule"),
    path("rules/<int:index>/on/", editor.switch, {"enabled": True}, name="switch_on"),
    path("rules/<int:index>/off/", editor.switch, {"enabled": False}, name="switch_off"),
    path("terms/<int:index>/", editor.terms, name="edit_terms"),
    path("terms/output/", editor.terms, name="edit_output"),
    path("table/", editor.table, name="edit_table"),
    path("inputs/new/", editor.new_input, name="new_input"),
    path("default/", editor.default, name="edit_default"),
    path("threshold/", editor.threshold, name="threshold"),
    path("undo/", editor.undo, {"everything": False}, name="undo"),
    path("discard/", editor.undo, {"everything": True}, name="discard"),
    path("save/", editor.save, name="save"),
]

app_name = "rulebases"
urlpatterns = [
    path("", library.index, name="list"),
    path("upload/", library.upload, name="upload"),
    path("new/", library.start, name="start"),
    path("system/", systems.new, name="new_system"),
    path("example/", systems.example, name="example"),
    path("<int:pk>/", reading.detail, name="detail"),
    path("<int:pk>/rename/", editor.rename, name="rename"),
    path("<int:pk>/attach/", attaching.attach, name="attach"),
    path("<int:pk>/table/", table_views.table, name="table"),
    path("<int:pk>/case/", what_if.case, name="case"),
    path("<int:pk>/terms/", reading.terms, name="terms"),
    path("<int:pk>/response/", what_if.response, name="response"),
    path("<int:pk>/errors/", reading.errors, name="errors"),
    path("<int:pk>/network/", reading.network, name="network"),
    path("<int:pk>/use/", predictions.use, name="use"),
    path("<int:pk>/check/", checks.checks, name="check"),
    path("<int:pk>/refit/", refitting.new, name="new_refit"),
    path("<int:pk>/export/<slug:format>/", predictions.export, name="export"),
    path("<int:pk>/edit/", include(edits)),
    path("predictions/<int:pk>/", predictions.batch, name="batch"),
    path("predictions/<int:pk>/download/", predictions.download, name="download"),
    path("refits/<int:pk>/", refitting.detail, name="refit"),
    path("refits/<int:pk>/stop/", refitting.stop, name="stop_refit"),
    path("checks/<int:pk>/", checks.progress, name="check_progress"),
    path("checks/<int:pk>/delete/", checks.delete, name="delete_check"),
]
