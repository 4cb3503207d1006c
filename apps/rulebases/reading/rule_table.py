"""The table of rules, as the Rules page and the report show it."""

from collections.abc import Iterable
from typing import Any

from apps.rulebases.analysis.folds import fold_counts
from apps.rulebases.display.colors import answer_color
from apps.rulebases.display.rules import RuleDisplay, displays
from apps.rulebases.model_page import ModelPage
from apps.rulebases.reading.effects import effect_displays
from apps.ui.graphics import chip
from fuzzyweb.engine.model.explaining.waterfall import origin_words
from fuzzyweb.engine.model.rule_base import RuleBase


def rule_table(
    model_page: ModelPage, rules: Iterable[int], by_input: bool = True, lists_all: bool = False
) -> dict[str, Any]:
    """What the table of the rules at these positions needs, with the notes under it.

    Args:
        model_page: The page.
        rules: The positions, in order.
        by_input: Whether rules that add up stand beside their inputs' effects.
        lists_all: Whether every category is written out, as it must be on paper.
    """
    analysis, model, rules = model_page.analysis, model_page.model, list(rules)
    folds = fold_counts(model_page.stored, model_page.edits.document)
    analysis.histograms(index for rule in rules for index in model.rules[rule].inputs)  # in one go
    used = set(model.used_inputs)
    unused = [variable.name for index, variable in enumerate(model.inputs) if index not in used]

    def lines(positions: list[int], **options: Any) -> list[tuple[RuleDisplay, Any]]:
        shown = displays(analysis, positions, **options)
        return [(each, folds and folds.found[each.index]) for each in shown]

    effects = effect_displays(model_page, rules) if by_input and analysis.grouping else []
    grouped = {index for effect in effects for index in effect.rules}
    # On paper, an effect's categories are listed once, under it.
    beside, alone = ("counted", "all") if lists_all else ("folded", "folded")
    shows_rows = analysis.statistics and (by_input or not analysis.grouping)
    rows_title = model.wording.rows_title if shows_rows else ""
    n_others = 2 + analysis.is_weighted + 2 * bool(analysis.statistics) + bool(folds)
    last_steps = {
        "Limit": model.wording.limits and f"{model.target} is never {model.wording.limits}",
        "Multiply": model.exposure and f"this rate by {model.exposure.name}",
        "Answer": analysis.words["decision"],
    }
    return {
        "effects": [(e, lines(e.rules, with_pictures=False, listing=beside)) for e in effects],
        "rules": lines([index for index in rules if index not in grouped], listing=alone),
        "lists_all": lists_all,
        "effect_subject": _effect_subject(model) if effects else "",
        "origin": origin_words(analysis.averaged) if effects else "",
        "is_weighted_data": analysis.source and analysis.source.dataset.table().weight,
        "folds": folds,
        "rows_title": rows_title,
        "outcome_title": _outcome_title(model),
        "n_columns": n_others + bool(rows_title),
        "n_beside": n_others + 1,
        "last_steps": [(keyword, words) for keyword, words in last_steps.items() if words],
        "otherwise": chip(analysis.words["otherwise"], answer_color(model, model.default_answer)),
        "unused": unused + analysis.other_columns if model_page.viewer.sees_team else unused,
    }


def _effect_subject(model: RuleBase) -> str:
    if model.classes[2:]:
        return "the odds of each class"
    return ("the " if model.classes else "") + model.wording.moved(model.positive)


def _outcome_title(model: RuleBase) -> str:
    """What is measured among a rule's rows and among the rest."""
    if not model.classes:
        return f"Mean {model.target}{model.per_exposure}"
    return model.wording.common_claim or "In its class"
