"""Addresses of the home page, the experiments and their runs."""

from django.urls import path

from apps.core.models import State
from apps.experiments.views import control, launch, lists, results, run

app_name = "experiments"
urlpatterns = [
    path("", lists.home, name="home"),
    path("examples/<slug:key>/", launch.example, name="example"),
    path("experiments/", lists.index, name="list"),
    path("experiments/new/", launch.new, name="new"),
    path("experiments/new/uploads/<int:pk>/", launch.test_file, name="test_file"),
    path("rule-bases/<int:pk>/compare/", launch.refit, name="refit"),
    path("experiments/<int:pk>/", results.detail, name="detail"),
    *(
        path(f"experiments/<int:pk>/table.{e}", results.table, {"extension": e}, f"table_{e}")
        for e in ("csv", "md", "tex")
    ),
    path("experiments/<int:pk>/predictions.csv", results.predictions, name="predictions"),
    path("experiments/<int:pk>/traces.csv", results.traces, name="traces"),
    path("experiments/<int:pk>/bundle.zip", results.bundle, name="bundle"),
    path("experiments/<int:pk>/runs/", lists.runs, name="runs"),
    path("experiments/<int:pk>/clone/", launch.clone, name="clone"),
    path("experiments/<int:pk>/extend/", launch.extend, name="extend"),
    path("experiments/<int:pk>/rename/", control.rename, name="rename"),
    path("experiments/<int:pk>/stop/", control.stop, name="stop"),
    path("experiments/<int:pk>/continue/", control.run_again, {"state": State.STOPPED}, "continue"),
    path("experiments/<int:pk>/retry/", control.run_again, {"state": State.FAILED}, "retry"),
    path("runs/<int:pk>/", run.detail, name="run"),
    path("runs/<int:pk>/keep/", run.keep_size, name="keep_size"),
]
