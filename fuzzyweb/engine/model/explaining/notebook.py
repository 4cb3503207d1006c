"""How a notebook shows a model and an explanation: with the pages' own pictures."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from fuzzyweb.engine.model.explaining.effects import Effect, effects
from fuzzyweb.engine.model.explaining.grouping import grouping
from fuzzyweb.engine.model.explaining.histograms import histogram_of
from fuzzyweb.engine.model.explaining.pictures import curve_colors, effect_picture, waterfall_table
from fuzzyweb.engine.model.explaining.sentences import (
    MOST_LABELS,
    closing,
    opening,
    shows_numbers_inline,
)
from fuzzyweb.engine.model.explaining.waterfall import Waterfall
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.record.reference import Reference
from fuzzyweb.engine.model.words import counted

MOST_RULES = 100  # in one list
STYLE = """<style>
.fuzzyweb { --line: #8883; --line-strong: #8888; --muted: #808898; max-width: 60rem; }
.fuzzyweb p, .fuzzyweb li { margin: 0.25em 0; }
.fuzzyweb section { display: flex; flex-wrap: wrap; gap: 0.5em 1.5em; align-items: flex-start;
  padding: 0.75em 0; border-top: 1px solid var(--line); }
.fuzzyweb section > div { flex: 1 1 20em; }
.fuzzyweb ol { margin: 0; padding-left: 2.25em; }
.fuzzyweb svg { vertical-align: middle; }
.fuzzyweb table.waterfall th[scope] { text-align: left; font-weight: normal; }
.fuzzyweb table.waterfall .frame th[scope] { font-weight: bold; }
.fuzzyweb table.waterfall .number { padding: 0 0.75em; text-align: right; }
</style>"""


def model_html(model: InferenceSystem, reference: Reference | None) -> str:
    """Where rules add up, each input's effect beside its rules. Otherwise, the list of rules."""
    title = f"<p><b>{counted(len(model.rules), 'rule')} for {escape(model.target)}</b></p>"
    if groups := grouping(model):
        sections = [_effect(model, effect) for effect in _effects(model, reference)]
        if exceptions := groups.exceptions:
            sections.append(f"<div><b>Exceptions</b>{_rules(model, exceptions)}</div>")
    else:
        sections = [f"<div>{_rules(model, range(len(model.rules)))}</div>"]
    body = "".join(f"<section>{section}</section>" for section in sections)
    return _shown(title + _paragraphs(opening(model)) + body + _paragraphs(closing(model)))


def explanation_html(answer: str, notes: Sequence[str], waterfall: Waterfall) -> str:
    """The `answer` and the `notes` on it, above the steps that lead to it."""
    return _shown(f"<p><b>{escape(answer)}</b></p>{_paragraphs(notes)}{waterfall_table(waterfall)}")


def _effects(model: InferenceSystem, reference: Reference | None) -> list[Effect]:
    """A model holds no rows, so there are no histograms. Its deciles keep a long tail out."""
    spreads = {each.name: each for each in reference.inputs} if reference else {}
    windows = {}
    for index, variable in enumerate(model.inputs):
        if variable.scale and (spread := spreads.get(variable.name)) and len(spread.edges) > 1:
            rows = histogram_of(variable, np.array(spread.edges))
            windows[index] = rows._replace(counts=np.zeros_like(rows.counts))
    return effects(model, given=windows)


def _effect(model: InferenceSystem, effect: Effect) -> str:
    legend = "".join(
        f' <span style="color: {color}">●</span> {escape(model.classes[label])}'
        for label, color in zip(effect.labels, curve_colors(effect), strict=True)
        if len(effect.labels) > 1
    )
    words = f"<b>{escape(effect.variable.name)}</b>{legend}{_rules(model, effect.rules)}"
    return f"{effect_picture(model, effect)}<div>{words}</div>"


def _rules(model: InferenceSystem, positions: Sequence[int]) -> str:
    inline = shows_numbers_inline(model)
    items = "".join(
        f'<li value="{at + 1}">{escape(model.sentence(model.rules[at], inline, MOST_LABELS))}</li>'
        for at in positions[:MOST_RULES]
    )
    n_more = len(positions[MOST_RULES:])
    more = [f"And {n_more:,} more, which print(model) lists."] if n_more else []
    return f"<ol>{items}</ol>{_paragraphs(more)}"


def _paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _shown(body: str) -> str:
    # The last two classes keep MathJax from reading the text between two dollar signs as a formula.
    return f'{STYLE}<div class="fuzzyweb tex2jax_ignore mathjax_ignore">{body}</div>'
