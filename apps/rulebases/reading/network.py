"""A Mamdani model drawn as the five-layer network of Avdagic et al. (2011)."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from apps.rulebases.analysis.model_analysis import ModelAnalysis
from apps.rulebases.display.colors import NEUTRAL, term_color
from apps.rulebases.display.rules import displays

MOST_RULES, MOST_CONDITIONS = 40, 200
WIDTH, NODE_WIDTH, ROW_HEIGHT, TOP = 1102, 150, 40, 56


class Node(NamedTuple):
    label: str
    color: str
    title: str
    sources: list[Hashable]  # the keys of its nodes in the layer before


Layer = dict[Hashable, Node]


def drawing(analysis: ModelAnalysis) -> dict[str, Any]:
    """Nodes and links with their coordinates, for an SVG."""
    rules = analysis.model.rules
    enabled = [index for index, rule in enumerate(rules) if rule.enabled]
    shown = [
        i for i in enabled[:MOST_RULES] if len(rules[i].antecedent.conditions) <= MOST_CONDITIONS
    ]
    layers = _layers(analysis, sorted(shown, key=analysis.lone_answers.__getitem__))
    height = max(map(len, layers)) * ROW_HEIGHT
    step = (WIDTH - NODE_WIDTH) // (len(layers) - 1)
    nodes, previous = [], dict[Hashable, int]()
    for depth, layer in enumerate(layers):
        x, gap = depth * step, min(2 * ROW_HEIGHT, height // (len(layer) or 1))
        first = TOP + (height - gap * (len(layer) - 1)) // 2
        places = {key: first + gap * at for at, key in enumerate(layer)}
        start, middle = x - step + NODE_WIDTH, x - (step - NODE_WIDTH) // 2
        for key, node in layer.items():
            y, heights = places[key], (previous[source] for source in node.sources)
            links = "".join(f"M{start} {h}C{middle} {h} {middle} {y} {x} {y}" for h in heights)
            nodes.append({"x": x, "y": y, "node": node, "links": links})
        previous = places
    titles = analysis.model.wording.layers
    headings = [(depth * step + NODE_WIDTH // 2, *words) for depth, words in enumerate(titles)]
    return {
        "width": WIDTH,
        "height": TOP + height,
        "headings": headings,
        "nodes": nodes,
        "n_left_out": len(enabled) - len(shown),
    }


def _layers(analysis: ModelAnalysis, shown: list[int]) -> list[Layer]:
    model = analysis.model
    inputs, terms, rules, outputs = Layer(), Layer(), Layer(), Layer()
    conditions = {each for index in shown for each in model.rules[index].antecedent.conditions}
    for each in sorted(conditions, key=lambda each: each.key):
        variable = model.inputs[each.input]
        phrase, color = each.phrase(variable), term_color(variable, each.terms)
        inputs[each.input] = Node(variable.name, NEUTRAL, variable.name, [])
        terms[each] = Node(phrase.words, color, phrase.text(), [each.input])
    for display in displays(analysis, shown):
        rule, conclusion = display.rule, display.conclusion
        read = list[Hashable](rule.antecedent.conditions)
        sentence = model.sentence(rule, with_numbers=False)
        rules[display.index] = Node(f"Rule {display.number}", display.color, sentence, read)
        output = Node(conclusion.words, display.color, conclusion.numbers, [])
        outputs.setdefault(rule.consequent, output).sources.append(display.index)
    answer = Node(model.target, NEUTRAL, model.target, list(outputs))
    return [inputs, terms, rules, outputs, {0: answer}]
