"""One case with its reasons, and the model's response around it."""

from typing import Any

from django.http import HttpResponse

from apps.core.access import Request, shareable
from apps.rulebases.model_page import ModelPage
from apps.rulebases.what_if.charts import response_figure, surface_figure
from apps.rulebases.what_if.decision_table import DecisionTable
from apps.rulebases.what_if.question import Question, position_in
from apps.rulebases.what_if.reasons import Reasons
from fuzzyweb.engine.model.explaining.explanation import explain

SURFACE_POINTS = 1000


@shareable
def case(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, question = model_page.analysis, Question.of(model_page)
    return model_page.render(
        "what_if/case",
        "what_if/case_answer",
        question=question,
        reasons=Reasons(analysis, explain(analysis.averaged, question.case)),
        table=DecisionTable(analysis, request.GET, question, marks_case=True),
    )


@shareable
def response(request: Request, pk: int) -> HttpResponse:
    model_page = ModelPage.of(request, pk)
    analysis, model, question = model_page.analysis, model_page.model, Question.of(model_page)
    asked = (position_in(request.GET.get(name), len(model.inputs)) for name in ("along", "against"))
    along, *others = analysis.first_inputs(asked)
    context: dict[str, Any] = {"question": question, "along": along}
    context["curve"] = response_figure(model, question.case, along)
    if others and not model.classes:
        rows = analysis.training_sample(SURFACE_POINTS) if request.viewer.sees_rows else None
        context["surface"] = surface_figure(model, question.case, along, others[0], rows)
        context |= {"against": others[0], "has_rows": bool(rows)}
    return model_page.render("what_if/response", "what_if/response_charts", **context)
