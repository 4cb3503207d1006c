"""What every page of a rule base starts from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Self

from django.db.models import QuerySet
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers, patch_vary_headers
from django.utils.html import escape

from apps.core.access import Request, fetch
from apps.core.viewer import Viewer
from apps.datasets.models import DatasetVersion
from apps.rulebases.analysis.comparison import Comparison
from apps.rulebases.analysis.judged_rows import judged_rows
from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.groups import WhereItErrs
from apps.rulebases.display.record import Fact, told
from apps.rulebases.models import LearningRun, StoredModel
from apps.rulebases.unsaved_edits import UnsavedEdits, one_edit_at_a_time
from fuzzyweb.engine.analysis.rule_table import RuleTable
from fuzzyweb.engine.model.cases import needed_columns
from fuzzyweb.engine.model.rule_base import RuleBase

WHOLE_PAGE = "model"  # the id of the element that fetches the page again after an edit
QUOTED = re.compile("“([^“”]+)”")
STALE_FORM = (
    "This was changed in another tab or window after you opened it here, so nothing was applied."
    " The form now shows it as it is."
)


def with_rows() -> QuerySet[StoredModel]:
    files = ("dataset", "test_file")
    bulky = (f"{file}__{field}" for file in files for field in DatasetVersion.BULKY)
    return StoredModel.objects.select_related(*files).defer(*bulky)


@dataclass
class ModelPage:
    """A stored model as one viewer sees it: with their unsaved edits, if they have any."""

    request: Request
    stored: StoredModel

    @classmethod
    def of(cls, request: Request, pk: int) -> Self:
        return cls(request, fetch(request, with_rows(), pk))

    @property
    def viewer(self) -> Viewer:
        return self.request.viewer

    @cached_property
    def edits(self) -> UnsavedEdits:
        return UnsavedEdits(self.stored, self.viewer.member)

    @cached_property
    def analysis(self) -> ModelAnalysis:
        return ModelAnalysis.of(self.stored, self.edits.document)

    @property
    def model(self) -> RuleBase:
        return self.analysis.model

    @cached_property
    def comparison(self) -> Comparison | None:
        """Unsaved edits against the stored model, or else a version against its parent."""
        original = self.stored if self.edits else self.stored.parent
        if original and self.viewer.opens(original):
            return Comparison(self.stored, self.edits.document, original)
        return None

    @cached_property
    def where_it_errs(self) -> WhereItErrs | None:
        """By the columns that the address names under `by`. None if the rows are too few."""
        if not (rows := judged_rows(self.stored, self.edits.document)):
            return None
        errs = WhereItErrs(self.analysis, rows, self.viewer, self.request.GET.getlist("by"))
        return errs if errs.overall else None

    @property
    def run(self) -> LearningRun | None:
        """The run that learned it, if the viewer may open that."""
        run = self.stored.learning_run
        return run if self.viewer.opens(run) else None

    @cached_property
    def refit_obstacle(self) -> str | None:
        return self.stored.refit_obstacle(self.model)

    @property
    def notes(self) -> list[str]:
        """Those of its fit or import. The reader's may quote cells, so the dataset keeps them."""
        stored = self.stored
        if stored.dataset and stored.has_learned and self.viewer.sees_rows:
            return [*stored.notes, *stored.dataset.origin.get("notes", ())]
        return stored.notes

    @property
    def told(self) -> list[Fact]:
        return told(self.model)

    @cached_property
    def may_fill_table(self) -> bool:
        return bool(self.viewer.member and RuleTable.of(self.model))

    def has_seen(self, current: str) -> bool:
        """Whether the page that sent the request showed the model as it is now."""
        return (self.request.POST or self.request.GET).get("seen", current) == current

    @property
    def tabs(self) -> list[tuple[str, str]]:
        tabs = [
            ("detail", "Rules", True),
            ("table", "Decision table", True),
            ("case", "Try a case", True),
            ("terms", "Inputs and terms", True),
            ("response", "Response", True),
            ("errors", "Worst errors", self.viewer.sees_rows and self.stored.dataset),
            ("network", "Network", self.model.wording.layers),
            ("use", "Use", True),
            ("check", "Check", True),
        ]
        return [(f"rulebases:{name}", title) for name, title, applies in tabs if applies]

    @property
    def wants_fragment(self) -> bool:
        return bool(self.request.htmx) and self.request.htmx.trigger != WHOLE_PAGE

    @property
    def context(self) -> dict[str, Any]:
        return {
            "model_page": self,
            "stored": self.stored,
            "analysis": self.analysis,
            "model": self.model,
            "viewer": self.viewer,
        }

    def html(self, template: str, context: dict[str, Any]) -> str:
        """Stored sentences may quote a column that the model does not read, such as the one that
        decided its folds. Outside the team, they do so without its name."""
        html = render_to_string(template, context | self.context, self.request)
        if self.viewer.sees_team or not self.stored.dataset:
            return html
        model = self.model
        own = {model.target, *model.classes, *needed_columns(model)}
        own |= {variable.name for variable in model.inputs}
        hidden = {escape(name) for name in self.stored.dataset.outline.names if name not in own}
        return QUOTED.sub(lambda quote: "“hidden column”" if quote[1] in hidden else quote[0], html)

    def render(self, template: str, fragment: str = "", **context: Any) -> HttpResponse:
        """Give the page `template`, or its part `fragment` if that is all that htmx asks for."""
        name = fragment if fragment and self.wants_fragment else template
        response = HttpResponse(self.html(f"rulebases/{name}.html", context))
        # Or Back could show a fragment in place of the page, or edits that have since been saved.
        patch_vary_headers(response, ["HX-Request"])
        add_never_cache_headers(response)
        return response


def edits(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that takes the `ModelPage`. While it handles a POST, no other edit comes in."""

    @wraps(view)
    def with_page(request: Request, pk: int, **arguments: Any) -> HttpResponse:
        if request.method != "POST" or request.POST.get("action") == "preview":
            return view(ModelPage.of(request, pk), **arguments)
        with one_edit_at_a_time(pk):
            return view(ModelPage.of(request, pk), **arguments)

    return with_page
