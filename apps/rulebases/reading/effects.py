"""The rules of a model that adds up, input by input, each group beside its effect."""

from collections.abc import Iterable
from typing import NamedTuple

from django.utils.safestring import SafeString

from apps.rulebases.analysis.folds import model_effects
from apps.rulebases.model_page import ModelPage
from fuzzyweb.engine.model.cases import Case
from fuzzyweb.engine.model.explaining.effects import Effect
from fuzzyweb.engine.model.explaining.pictures import curve_colors, effect_picture, shows_every_name
from fuzzyweb.engine.model.rule_base import RuleBase


class CategoryList(NamedTuple):
    """All the categories that have one effect."""

    figure: str
    rules: list[int]  # the numbers of the rules that name them
    names: list[str]


class EffectDisplay(NamedTuple):
    effect: Effect
    rules: list[int]  # those of its rules that are on the page
    picture: str
    share: float  # of how far all the inputs move the answers
    legend: list[tuple[str, str]]  # each class's name and colour, if it has several curves
    reversal: str
    exceptions: list[int]  # the numbers of those that read this input too
    categories: list[CategoryList]


def effect_displays(model_page: ModelPage, rules: Iterable[int]) -> list[EffectDisplay]:
    """For the inputs whose own rules are among these, the strongest first."""
    analysis, model, shown = model_page.analysis, model_page.model, set(rules)
    assert analysis.grouping
    effects = model_effects(model_page.stored, model_page.edits.document)
    found = []
    for index, own in analysis.grouping.by_input.items():
        if not shown.intersection(own):
            continue
        effect = effects[index]
        names = [model.classes[label] for label in effect.labels] if effect.labels[1:] else []
        found.append(
            EffectDisplay(
                effect,
                [each for each in own if each in shown],
                SafeString(effect_picture(model, effect)),
                analysis.importances[index],
                list(zip(names, curve_colors(effect), strict=False)),
                analysis.reversals.get(index, ""),
                [at + 1 for at in analysis.grouping.exceptions if index in model.rules[at].inputs],
                _categories(model, effect),
            )
        )
    return found


def _categories(model: RuleBase, effect: Effect) -> list[CategoryList]:
    """Nothing where the picture has room for every name."""
    if effect.variable.scale or shows_every_name(effect):
        return []
    columns = Case.typical(model).columns(len(effect.cells))
    columns[effect.input] = effect.cells
    degrees, lines = model.degrees(columns), []
    for group in effect.groups:
        figures = [model.wording.push_words(push) for push in effect.curves[:, group.places[0]]]
        if figures[1:]:
            pairs = zip(effect.labels, figures, strict=True)
            figures = [f"{model.classes[label]} {figure}" for label, figure in pairs]
        rules = [index + 1 for index in effect.rules if degrees[index, group.places].any()]
        lines.append(CategoryList(", ".join(figures), rules, sorted(group.names)))
    return lines
